"""C's definitions and includes. A name is linked through the header that declares it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import join, normpath

from tree_sitter import Node

from mycelium.adapters.local.interfaces.signatures import Parameter, Signature, plain_type
from mycelium.adapters.local.interfaces.source import (
    Binder,
    Files,
    Language,
    Module,
    children,
    defined,
    field_text,
    flattened,
    folders_above,
    has_child,
    text,
    words,
)

_GROUPS = words(
    "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef linkage_specification declaration_list ERROR"
)
_TAGS = words("struct_specifier union_specifier enum_specifier")
_MAX_HEADERS = 300


class C(Language):
    scopes = words("function_definition compound_statement for_statement")
    declarations = words("enumerator")
    binders = dict.fromkeys(
        ("function_definition", "declaration", "parameter_declaration", "type_definition"),
        Binder("declarator", type="none"),
    )
    ignored = words("preproc_def preproc_function_def preproc_include preproc_ifdef.name preproc_defined")
    has_macros = True

    def outline(self, module: Module, root: Node) -> None:
        is_header = module.path.endswith(".h")
        for node in flattened(root, _GROUPS):
            if node.type == "preproc_def":
                is_constant = is_header and has_child(node, "preproc_arg")
                module.define(defined(field_text(node, "name"), node, "value")._replace(may_go=not is_constant))
            elif node.type == "preproc_function_def":
                names = field_text(node, "parameters").strip("() ").split(",")
                parameters = tuple(Parameter(each.strip(), is_rest="..." in each) for each in names if each)
                module.define(defined(field_text(node, "name"), node, "function", Signature(parameters)))
            elif _defines_a_type(tag := node.child_by_field_name("type") or node):
                if name := field_text(tag, "name"):
                    module.define(defined(name, tag, "type"))
                for each in flattened(tag.child_by_field_name("body"), _GROUPS):
                    if each.type == "enumerator":
                        module.define(defined(field_text(each, "name"), each, "value"))
            for declarator in node.children_by_field_name("declarator"):
                _declare(module, node, declarator, is_header)

    def locate(self, files: Files, path: str, module: str) -> str | None:
        if module.startswith('"'):
            if found := files.first(normpath(join(folder, module[1:])) for folder in folders_above(path)):
                return found
            return files.nearest(module[1:], path)
        # A file called `string.h` somewhere in the repository is not `<string.h>`.
        return files.nearest(f"include/{module[1:]}", path)

    def peers(self, files: Files, module: Module, name: str) -> Iterator[str]:
        return (path for path in _headers(self, files, module.path) if name in _words(files.text(path) or ""))


@lru_cache(maxsize=4)
def _headers(language: C, files: Files, path: str) -> list[str]:
    """What the file includes, directly or not, nearest first."""
    found = [path]
    for each in found:
        for module in re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*(["<][^">\n]+)', files.text(each) or ""):
            if len(found) <= _MAX_HEADERS and (header := language.locate(files, each, module)) and header not in found:
                found.append(header)
    return found[1:]


@lru_cache(maxsize=_MAX_HEADERS)
def _words(code: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", code))


def _declare(module: Module, node: Node, declarator: Node, is_header: bool) -> None:
    name, stars, function = _unwrap(declarator)
    if not name or not node.child_by_field_name("type"):
        return
    if node.type == "type_definition":
        module.define(defined(text(name), node, "type"))
    elif function:
        kinds = children(function, "parameters")
        parameters = tuple(_parameter(each) for each in kinds if text(each) != "void")
        result = _type(node, stars)
        is_known = not function.has_error and not has_child(node, "ERROR")
        signature = Signature(parameters, "" if result == "void" else result)
        definition = defined(text(name), node, "function", *([signature] if is_known else []))
        # In a source file, a prototype only repeats what is defined further down or elsewhere.
        module.define(definition._replace(may_go=not is_header and node.type == "declaration"))
    else:
        module.define(defined(text(name), node, "value")._replace(may_go=not is_header))


def _unwrap(node: Node | None) -> tuple[Node | None, str, Node | None]:
    """A declarator's name, its asterisks, and its parameters' node if it declares a function and not a pointer."""
    stars, function = "", None
    while node and node.type.endswith("declarator"):
        stars += "*" if "pointer" in node.type or "array" in node.type else ""
        function = node if "function" in node.type else None
        node = node.child_by_field_name("declarator") or (node.named_child(0) if "parenth" in node.type else None)
    return node, stars, function


def _type(node: Node, stars: str) -> str:
    """C converts between integer types by itself, so they count as one."""
    kind = plain_type(field_text(node, "type") + stars)
    is_integer = re.fullmatch(r"((un)?signed ?|long ?|short ?)*(int|char)?|bool|s?size_t|u?int\d+_t", kind)
    return "int" if kind and is_integer else kind


def _parameter(node: Node) -> Parameter:
    name, stars, _ = _unwrap(node.child_by_field_name("declarator"))
    kind = _type(node, stars)
    return Parameter(text(name), "" if kind == "void*" else kind, is_rest=node.type == "variadic_parameter")


LANGUAGE = C()


def _defines_a_type(tag: Node) -> bool:
    """Whether it is a struct, union or enum with its members, and not only a mention of one."""
    return tag.type in _TAGS and (has_child(tag, "field_declaration_list") or has_child(tag, "enumerator_list"))
