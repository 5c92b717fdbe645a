"""Finds the small faults that can be planted in SystemVerilog, by rule and without judgement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "[^"]*" | \d*'[bdh][0-9a-f_]+ | '[01{(] | \d+ | [$\w]+
      | <<< | >>> | \|-> | \|=> | << | >> | \+\+ | -- | && | \|\| | [<>=!+|&^-]= | [+-]: | \S""",
    re.VERBOSE | re.DOTALL,
)
NOT_SIMULATED = re.compile(
    r"`else.*?`endif|else begin : gen_.*?\bend\b|assign unused\w* *=[^;]*;", re.DOTALL
)
OPENING = {"(", "[", "{", "'(", "'{"}
CLOSING = {")", "]", "}"}
ASSIGNMENTS = {"=", "<=", "+=", "-=", "|=", "&=", "^="}
BINARY = {
    "+": "-",
    "-": "+",
    "*": "+",
    "/": "*",
    "%": "/",
    "&&": "||",
    "||": "&&",
    "&": "|",
    "|": "&",
    "^": "|",
    "==": "!=",
    "!=": "==",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "<<": ">>",
    ">>": "<<",
    "<<<": ">>>",
    ">>>": ">>",
}
# What these begin is settled at elaboration, or is a check and not hardware.
DECLARATIONS = {"localparam", "parameter", "typedef", "assert", "cover", "module", "initial"}
SELECTOR = "mutant_pkg::active"


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Fault:
    file: str  # from rtl/
    line: int
    token: Token
    replacement: str
    # The expression around it, and whether that is a condition. None for a constant, which cannot
    # be switched at run time.
    expression: tuple[int, int, bool] | None
    text: str  # the line, with the change marked

    def __str__(self) -> str:
        return f"{self.file}: {self.text}"


def hardware_files(list_file: Path) -> Iterator[Path]:
    for line in list_file.read_text().splitlines():
        words = line.split("//")[0].split()
        if words[:1] == ["-F"]:
            yield from hardware_files(list_file.parent / words[1])
        elif words:
            yield list_file.parent / words[0]


def tokens_of(text: str) -> list[Token]:
    found = (Token(match[0], *match.span()) for match in TOKEN.finditer(text))
    return [token for token in found if not token.text.startswith(("//", "/*"))]


def simulated_part(text: str) -> str:
    """With blanks for what the models do not elaborate, and for the lint sinks named `unused`."""
    return NOT_SIMULATED.sub(lambda match: " " * len(match[0]), text)


def next_at_this_depth(tokens: list[Token], at: int, wanted: set[str]) -> int:
    """The first wanted token from `at` on, or the bracket that closes this depth."""
    depth = 0
    while at < len(tokens) and (depth > 0 or tokens[at].text not in wanted | CLOSING):
        depth += (tokens[at].text in OPENING) - (tokens[at].text in CLOSING)
        at += 1
    return at


def items_of(tokens: list[Token]) -> Iterator[list[Token]]:
    """Of a list with commas. A struct's pattern counts as its fields' values."""
    at = 0
    while at < len(tokens):
        end = next_at_this_depth(tokens, at, {","})
        item = tokens[at:end]
        if len(item) > 2 and item[1].text == ":":
            item = item[2:]
        if item and item[0].text == "'{":
            yield from items_of(item[1:-1])
        elif item and all(token.text != "'{" for token in item):
            yield item
        at = end + 1


def expressions_of(tokens: list[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Conditions, right-hand sides, results, the arguments of tasks, and what drives an input."""
    at = 0
    while at + 2 < len(tokens):
        word, following = tokens[at].text, tokens[at + 1].text
        end = at
        if word in DECLARATIONS:
            end = next_at_this_depth(tokens, at, {";"})
        elif word in ASSIGNMENTS or word == "return":
            end = next_at_this_depth(tokens, at + 1, {";", ","})
            yield from ((item, False) for item in items_of(tokens[at + 1 : end]))
        elif word == "[":
            end = next_at_this_depth(tokens, at + 1, set())
        elif following == "(":
            end = next_at_this_depth(tokens, at + 2, set())
            before, after = tokens[at - 1].text, tokens[end + 1].text
            is_input = before == "." and word.endswith(("_i", "_ni")) and "clk" not in word
            is_call = after == ";" and before in {";", ")", ":", "begin", "else"}
            is_instance = tokens[at + 2].text == "." and word != "#"
            if is_instance:
                end = at + 1
            elif word == "if" or is_input or is_call:
                yield from ((item, word == "if") for item in items_of(tokens[at + 2 : end]))
        at = end + 1


def neighbours_in_enums(texts: list[str]) -> dict[str, str]:
    """Each member's successor, the last one's being the first."""
    successors: dict[str, str] = {}
    for text in texts:
        for body in re.findall(r"typedef enum[^{]*\{(.*?)\}\s*\w+;", text, re.DOTALL):
            names = [item[0].text for item in items_of(tokens_of(body))]
            successors |= zip(names, names[1:] + names[:1])
    return successors


def plain_signals(text: str) -> set[str]:
    """Those declared as bits, not as arrays, enums or structs."""
    lists = re.findall(r"\blogic\s*(?:\[[^\]]*\]\s*)?((?:\w+\s*[,;)]\s*)+)", text)
    return {name for names in lists for name in re.findall(r"\w+", names)}


def other_number(text: str) -> str | None:
    if text in {"'0", "'1"}:
        return "'1" if text == "'0" else "'0"
    if match := re.fullmatch(r"(\d*'([bdh]))([0-9a-f_]+)", text):
        base, style = {"b": (2, "b"), "d": (10, "d"), "h": (16, "x")}[match[2]]
        return match[1] + format(int(match[3], base) ^ 1, style)
    return str(int(text) + 1) if text.isdigit() else None


def changes_in(
    expression: list[Token], enums: dict[str, str], signals: set[str]
) -> Iterator[tuple[Token, str]]:
    at = 0
    while at < len(expression):
        token = expression[at]
        before = expression[at - 1].text if at > 0 else "("
        after = expression[at + 1].text if at + 1 < len(expression) else ""
        # Selects, sizes and repeat counts are widths, which a fault must leave alone.
        end = at
        if token.text == "[" or (token.text == "(" and before in {"$bits", "$clog2"}):
            end = next_at_this_depth(expression, at + 1, set())
        elif token.text == "(":
            closing = next_at_this_depth(expression, at + 1, set())
            if closing + 1 < len(expression) and expression[closing + 1].text in {"'(", "{"}:
                end = closing
        elif token.text == "{":
            inner = next_at_this_depth(expression, at + 1, {"{", ",", "?"})
            if inner > at + 1 and expression[inner].text == "{":
                end = inner - 1
        elif after == "'(":
            pass
        elif token.text in BINARY and (before in CLOSING or before[-1].isalnum()):
            yield token, BINARY[token.text]
        elif token.text in {"!", "~"}:
            yield token, ""
        elif token.text == "$signed" and before == "'(":
            yield token, "$unsigned"
        elif token.text in enums:
            yield token, enums[token.text]
        elif token.text in signals and len(expression) == 1:
            yield token, "~" + token.text
        elif (number := other_number(token.text)) is not None:
            yield token, number
        at = end + 1


def faults_of(rtl: Path) -> dict[str, list[Fault]]:
    """By file. Only a file that is nothing but constants gets faults in those."""
    texts = {
        str(path.relative_to(rtl)): path.read_text() for path in hardware_files(rtl / "files.f")
    }
    shared = [text for name, text in texts.items() if name.endswith("_pkg.sv")]
    found: dict[str, list[Fault]] = {}
    for name, text in texts.items():

        def fault(token: Token, new: str, expression: tuple[int, int, bool] | None) -> Fault:
            before, after = text[: token.start].rsplit("\n")[-1], text[token.end :].split("\n")[0]
            marked = " ".join(f"{before}«{token.text} → {new}»{after.split('//')[0]}".split())
            return Fault(name, text.count("\n", 0, token.start) + 1, token, new, expression, marked)

        tokens = tokens_of(simulated_part(text))
        enums, signals = neighbours_in_enums([*shared, text]), plain_signals(text)
        found[name] = [
            fault(token, new, (expression[0].start, expression[-1].end, is_condition))
            for expression, is_condition in expressions_of(tokens)
            # A condition on parameters alone chooses what to generate.
            if not is_condition or any(token.text[0].islower() for token in expression)
            for token, new in changes_in(expression, enums, signals)
        ] or [
            fault(token, new, None)
            for before, token in zip(tokens, tokens[1:])
            if before.text == "=" and (new := other_number(token.text)) is not None
        ]
    return found


def with_fault(text: str, fault: Fault) -> str:
    return text[: fault.token.start] + fault.replacement + text[fault.token.end :]


def with_switches(text: str, faults: dict[int, Fault]) -> str:
    """Every fault at once, each behind a test of the selector, on the lines that it had."""
    spans = {fault.expression for fault in faults.values() if fault.expression}
    for start, end, is_condition in sorted(spans, reverse=True):
        opening = "(|(" if is_condition else "(("
        choices = ""
        for number, fault in faults.items():
            if fault.expression == (start, end, is_condition):
                changed = (
                    text[start : fault.token.start]
                    + fault.replacement
                    + text[fault.token.end : end]
                )
                one_line = " ".join(re.sub(r"//.*", "", changed).split())
                choices += f"{SELECTOR} == {number} ? {opening}{one_line})) : "
        text = f"{text[:start]}({choices}{opening}{text[start:end]}))){text[end:]}"
    return text
