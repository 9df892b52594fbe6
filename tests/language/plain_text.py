"""Finds English in the source that would reach a user untranslated.

It starts from the places where text is shown or kept for showing (errors, warnings, the log, and the blanks of a
template), and follows their arguments back through variables, return values and the parameters of our own functions.
"""

import ast
import re
from collections import defaultdict
from enum import Enum
from typing import NamedTuple

TRANSLATORS = ("Message", "say", "say_count")
# Python makes and shows the text of these at once, so a `Message`, which is English as a string, will not do.
SHOWN_AT_ONCE = ("log.warning", "log.error", "log.info", "warnings.warn", "add_note")

# Words that users type, which are the same in every language.
_TYPED = re.compile(
    r"""\S*[-_./:=%\\]\S*[a-z]\S* | [a-z]\S*[_./=\\]\S+ | [a-z]+-$ | `[^`]*` | \{[^}]*\}""",
    re.VERBOSE,
)
_WORD = re.compile(r"\b[A-Z]?[a-z]{2,}\b")
_TAKE_A_NOUN = ("unknown", "whole_number")
_KEEP_TEMPLATES = ("cause_of", "said", "as_message")
_MAKES_PLAIN_TEXT = ("str", "repr", "format", "join")


class Role(Enum):
    """What an expression is used as."""

    WHOLE = "an error's whole text, or the noun in one. It must be a `Message`"
    BLANK = "the value of a blank, which may also be a name that users type"
    BLANKS = "a dict of such values"


class Finding(NamedTuple):
    file: str
    line: int
    text: str


class Place(NamedTuple):
    """A file, and the functions around a node in it, from the outermost in."""

    file: str
    scopes: tuple


def has_words(text):
    return bool(_WORD.search(_TYPED.sub(" ", text)))


def callee(call):
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


class Search:
    """`findings` are the plain strings in `trees`, which are parsed modules by file.

    `typed_names`, such as those of columns, are the same in every language, and may fill a blank.
    """

    def __init__(self, trees, typed_names):
        self._typed_names = typed_names
        self.findings = set()
        self._followed = set()
        self._calls = defaultdict(list)
        self._definitions = defaultdict(list)
        self._assignments = defaultdict(list)
        self._imports = defaultdict(set)
        self._classes = []
        for file, tree in trees.items():
            self._index(tree, Place(file, (tree,)))

        errors = self._error_classes()
        for name, calls in self._calls.items():
            for call, place in calls:
                takes_a_noun = name in _TAKE_A_NOUN and isinstance(call.func, ast.Name)
                if (name in errors or takes_a_noun) and call.args:
                    self._follow(call.args[0], place, Role.WHOLE)
                elif name in TRANSLATORS:
                    self._check_translator(call, place)
                elif isinstance(call.func, ast.Attribute) and ast.unparse(call.func).endswith(SHOWN_AT_ONCE):
                    self._check_shown(call, place)
                elif name == "__init__" and call.args and self._is_in_error_class(place):
                    self._follow(call.args[0], place, Role.WHOLE)

    def _index(self, node, place):
        for child in ast.iter_child_nodes(node):
            inner = place
            if isinstance(child, ast.Call):
                self._calls[callee(child)].append((child, place))
            elif isinstance(child, ast.FunctionDef | ast.ClassDef):
                inner = Place(place.file, (*place.scopes, child))
                self._definitions[child.name].append(inner)
                if isinstance(child, ast.ClassDef):
                    self._classes.append(child)
            elif isinstance(child, ast.Assign):
                for target in child.targets:
                    self._note_assignment(target, child.value, place)
            elif isinstance(child, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and child.value:
                self._note_assignment(child.target, child.value, place)
            elif isinstance(child, ast.ImportFrom):
                self._imports[place.file] |= {(child.module, alias.name) for alias in child.names}
            self._index(child, inner)

    def _note_assignment(self, target, value, place):
        if isinstance(target, ast.Name):
            self._assignments[place.scopes[-1], target.id].append((value, place))
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for one_target, one_value in zip(target.elts, value.elts, strict=False):
                self._note_assignment(one_target, one_value, place)

    def _error_classes(self):
        """The names of InputError and of its subclasses, less those that have an `__init__` of their own."""
        self._errors = {"InputError"}
        for _ in range(4):
            for kind in self._classes:
                if self._errors & {getattr(base, "id", None) for base in kind.bases}:
                    self._errors.add(kind.name)
        with_init = {
            kind.name for kind in self._classes if "__init__" in (getattr(n, "name", "") for n in kind.body)
        }
        return self._errors - with_init

    def _is_in_error_class(self, place):
        return any(getattr(scope, "name", None) in self._errors for scope in place.scopes)

    def _check_translator(self, call, place):
        if place.file == "simulator/language.py":
            return
        if isinstance(call.args[0], ast.JoinedStr | ast.BinOp | ast.IfExp):
            self._report(call.args[0], place)  # No catalogue can hold a template that is put together.
        for keyword in call.keywords:
            self._follow(keyword.value, place, Role.BLANK if keyword.arg else Role.BLANKS)

    def _check_shown(self, call, place):
        for argument in call.args:
            if isinstance(argument, ast.Call) and callee(argument) == "Message":
                self._report(argument, place)
            else:
                self._follow(argument, place)

    def _report(self, node, place):
        self.findings.add(Finding(place.file, node.lineno, ast.unparse(node)[:90]))

    def _follow(self, node, place, role=Role.BLANK):
        """Report the English that `node` may hold."""
        if (node, role) in self._followed:
            return
        self._followed.add((node, role))
        if isinstance(node, ast.Constant):
            is_typed = role is not Role.WHOLE and node.value in self._typed_names
            if isinstance(node.value, str) and has_words(node.value) and not is_typed:
                self._report(node, place)
        elif isinstance(node, ast.Dict):
            for value in node.values if role is Role.BLANKS else ():
                self._follow(value, place)
        elif (role is Role.WHOLE and self._loses_templates(node)) or getattr(
            node, "attr", None
        ) == "strerror":
            self._report(node, place)
        elif isinstance(node, ast.Name):
            self._follow_name(node.id, place, role)
        elif isinstance(node, ast.Call):
            self._follow_call(node, place, role)
        else:
            for part in _parts(node):
                self._follow(part, place, role)

    @staticmethod
    def _loses_templates(node):
        if isinstance(node, ast.Call):
            return callee(node) in _MAKES_PLAIN_TEXT
        return isinstance(node, ast.JoinedStr | ast.BinOp)

    def _follow_name(self, name, place, role):
        for depth in range(len(place.scopes), 0, -1):
            scope = place.scopes[depth - 1]
            assigned = self._assignments.get((scope, name), [])
            for value, its_place in assigned:
                self._follow(value, its_place, role)
            if isinstance(scope, ast.FunctionDef) and name in _parameters(scope):
                self._follow_parameter(name, Place(place.file, place.scopes[:depth]), role)
                return
            if assigned:
                return

    def _follow_parameter(self, name, function_place, role):
        """Follow what every caller gives for it."""
        *_, outer, function = function_place.scopes
        called = outer.name if function.name == "__init__" else function.name
        positional = [p.arg for p in function.args.args if p.arg not in ("self", "cls")]
        for call, place in self._calls.get(called, []):
            definition = self._definition(call, place)
            if definition is None or definition.scopes[-1] not in (function, outer):
                continue
            given = dict(zip(positional, call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
            if name in given:
                self._follow(given[name], place, role)

    def _follow_call(self, call, place, role):
        if callee(call) == "join":
            for part in (call.func.value, *call.args):
                self._follow(part, place)
        elif callee(call) not in (*TRANSLATORS, *_KEEP_TEMPLATES) and (
            definition := self._definition(call, place)
        ):
            function = definition.scopes[-1]
            if isinstance(function, ast.FunctionDef):
                for statement in ast.walk(function):
                    if isinstance(statement, ast.Return) and statement.value:
                        self._follow(statement.value, definition, role)

    def _definition(self, call, place):
        """The function or class of ours that is called, if its name leaves no doubt."""
        name = callee(call)
        candidates = self._definitions.get(name, [])
        here = [found for found in candidates if found.file == place.file]
        if isinstance(call.func, ast.Name):
            homes = {
                f"{module}".replace(".", "/") + ".py" for module, n in self._imports[place.file] if n == name
            }
            candidates = here or [found for found in candidates if found.file in homes]
        elif getattr(call.func.value, "id", None) == "self":
            candidates = here or candidates
        return candidates[0] if len(candidates) == 1 else None


def _parameters(function):
    return [p.arg for p in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)]


def _parts(node):
    """The expressions whose text may end up in the value of `node`."""
    match node:
        case ast.JoinedStr(values) | ast.BoolOp(_, values) | ast.List(values) | ast.Tuple(values):
            return values
        case ast.FormattedValue(value, conversion=-1) | ast.NamedExpr(_, value) | ast.Starred(value):
            return [value]
        case ast.GeneratorExp(value) | ast.ListComp(value):
            return [value]
        case ast.IfExp(_, one, other) | ast.BinOp(one, ast.Add(), other):
            return [one, other]
    return []
