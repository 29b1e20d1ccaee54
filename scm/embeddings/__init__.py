"""Character embeddings (Schubert, Cohen & Fischer-Baum, 2020): corpus -> counts -> vectors."""
