"""Read YAML. Scalars remain strings until their field's type is known, because `no` may be a stimulus."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from scm import limits
from scm.errors import InputError
from scm.io.numbers import is_numeric_text
from scm.io.text import decode_text, read_bytes, remove_invisible

_START_TOKENS = ("<block mapping start>", "<block sequence start>", "[", "{")
_END_TOKENS = ("<block end>", "]", "}")
# After `key:`, a comment of the form `#####`, `#udge` or `# # #` is a value; `# none yet` is a comment.
_VALUE_LIKE_COMMENT = re.compile(r"[ \t]*(#\S+|#[# \t]*$)|[ \t]*\n[ \t]+(#{2,12})[ \t]*$", re.MULTILINE)
_NUMBER_SIGN_COMMENT = re.compile(r" (#\d\S*)")


def read_yaml(path: Path) -> dict[str, Any]:
    """Parse `path` into nested dicts, lists and strings, with None for a key without a value."""
    content = read_bytes(path, limits.YAML_BYTES)
    text = remove_invisible(decode_text(content, path)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _check_tokens(text)
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: {_format_syntax_error(error)}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} should hold `key: value` lines.")
    return _NodeConverter(path).convert_mapping(root, depth=0)


class _LostValueError(yaml.MarkedYAMLError):
    """Valid YAML that discards text which the user meant as a value."""


def _format_syntax_error(error: yaml.MarkedYAMLError) -> str:
    problem = str(error.problem)
    if isinstance(error, _LostValueError):
        return problem
    if "'\\t'" in problem:
        return "YAML does not allow a tab here; use spaces."
    if "escape" in problem:
        return "a backslash in double quotes starts an escape; use single quotes, or / in paths."
    return f"this is not valid YAML ({problem}). Text that starts with a symbol such as * % & or @ needs quotes."


def _check_tokens(text: str) -> None:
    """Raise YAMLError if `text` is nested too deeply, or if YAML would discard part of a value."""
    depth = 0
    flow_depth = 0  # inside [...] or {...}
    tokens: Iterator[Any] = yaml.scan(text, yaml.BaseLoader)  # PyYAML's stubs omit the tokens' `id`
    for token, next_token in pairwise(tokens):
        if token.id in _START_TOKENS:
            depth += 1
        elif token.id in _END_TOKENS:
            depth -= 1
        if token.id in ("[", "{"):
            flow_depth += 1
        elif token.id in ("]", "}"):
            flow_depth -= 1
        if depth > limits.YAML_DEPTH:
            raise yaml.YAMLError(f"nested deeper than the limit of {limits.YAML_DEPTH} levels.")
        if problem := _find_lost_value(text, token, next_token, flow_depth > 0):
            line = text.split("\n")[token.end_mark.line].strip()[:80]
            raise _LostValueError(problem=f"in `{line}`, {problem}", problem_mark=token.end_mark)


def _find_lost_value(text: str, token: Any, next_token: Any, is_in_flow: bool) -> str | None:
    """Return an error message if YAML would discard part of a value after `token`, or else None."""
    end = token.end_mark.index
    is_value_missing = next_token.id in ("?", ",", "<stream end>", *_END_TOKENS) or next_token.id == token.id == "-"
    if token.id in ("<tag>", "<anchor>") and is_value_missing:
        return f"'{text[token.start_mark.index]}' is YAML syntax, so the value is empty. Put it in quotes."
    expects_value = token.id in (":", "-") and is_value_missing
    if (expects_value or (is_in_flow and token.id in (":", ",", "[", "{"))) and _VALUE_LIKE_COMMENT.match(text, end):
        is_mask = re.search(r"\bmask *$", text[max(token.start_mark.index - 20, 0) : token.start_mark.index], re.I)
        hint = "`mask` takes a duration, as in `mask: 16`." if is_mask else "Put the value in quotes."
        return f"# starts a comment, so the value is empty. {hint}"
    is_plain_text = token.id == "<scalar>" and token.plain and not is_numeric_text(token.value)
    if is_plain_text and (comment := _NUMBER_SIGN_COMMENT.match(text, end)):
        return f"# starts a comment, so the value lacks '{comment[1]}'. Put it in quotes, or a space after the #."
    return None


class _NodeConverter:
    """Converts the nodes of one file to dicts, lists and strings, within limits on what its aliases expand to."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._value_count = 1  # the root mapping

    def convert_mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, object]:
        """Convert `node`, rejecting repeated keys. Its own keys take precedence over those that `<<` merges in."""
        merged_items: dict[str, object] = {}
        explicit_items: dict[str, object] = {}
        for key, value_node in node.value:
            location = f"{self._path}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{location}: a key should be a plain name, not a {key.id}.")
            if key.value in explicit_items:
                raise InputError(f"{location}: '{key.value}' is given twice.")
            value = self._convert_node(value_node, depth + 1)
            if key.value == "<<" and isinstance(value, dict):
                merged_items |= value
            else:
                explicit_items[key.value] = value
        return merged_items | explicit_items

    def _convert_node(self, node: yaml.Node, depth: int) -> object:
        self._value_count += 1
        if self._value_count > limits.YAML_VALUES or depth > limits.YAML_DEPTH:
            raise InputError(
                f"{self._path} exceeds the limit of {limits.YAML_VALUES:,} values or {limits.YAML_DEPTH} levels, "
                "with its aliases expanded."
            )
        if isinstance(node, yaml.MappingNode):
            return self.convert_mapping(node, depth)
        if isinstance(node, yaml.ScalarNode):
            return None if node.value == "" and node.style is None else node.value
        return [self._convert_node(item, depth + 1) for item in node.value]
