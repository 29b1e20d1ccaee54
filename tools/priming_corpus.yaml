# Published masked priming effects in native readers. The files are reference data, and are not distributed.
# Each study is selected from both files by their column `study`.
name: corpus
directory: $SCM_REFERENCE_DATA/priming/corpus
data: effects.csv
stimuli: stimuli.csv
vocabulary: english
contains: corpus
studies:
  - name: angele2023_exp1
    citation: Angele et al. (2023), Experiment 1
  - name: viviani2022_italian
    citation: Viviani and Crepaldi (2022), the Italian experiment
    note: The prime's duration is not recorded, and is taken as 50 ms.
    vocabulary: italian
  - name: derosa2022_exp1
    citation: De Rosa and Crepaldi (2022), Experiment 1
    vocabulary: italian
  - name: petrosino2020_exp2
    citation: Petrosino (2020), More than Islands of Regularity, dissertation, University of Connecticut, Experiment 2
  - name: petrosino2020_exp3
    citation: Petrosino (2020), Experiment 3
  - name: petrosino2020_exp5
    citation: Petrosino (2020), Experiment 5
  - name: petrosino2026
    citation: Petrosino, Sprouse and Almeida (2026), poster
    note: The stimuli are inferred to be those of Petrosino (2020), Experiment 1.
  - name: petrosino2024_exp1
    citation: Petrosino and Almeida (2024), manuscript, Experiment 1
    fold: petrosino2024
  - name: petrosino2024_exp2
    citation: Petrosino and Almeida (2024), Experiment 2
    fold: petrosino2024
  - name: perea2008_exp1
    citation: Perea, Duñabeitia and Carreiras (2008), Experimental Psychology, 55, 397-406, Experiment 1
    vocabulary: spanish
    fold: perea2008
  - name: perea2008_exp2
    citation: Perea, Duñabeitia and Carreiras (2008), Experiment 2
    vocabulary: spanish
    fold: perea2008
  - name: dimitropoulou2011_exp2
    citation: Dimitropoulou, Duñabeitia and Carreiras (2011), Memory & Cognition, 39, 260-275, Experiment 2
    vocabulary: spanish
