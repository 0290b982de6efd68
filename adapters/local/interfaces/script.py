"""JavaScript's and TypeScript's definitions, imports and exports, for ES modules and CommonJS."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from mycelium.adapters.local.interfaces import script_paths
from mycelium.adapters.local.interfaces.signatures import Parameter, Signature, plain_type
from mycelium.adapters.local.interfaces.source import (
    MAX_NESTING,
    Binder,
    Definition,
    Files,
    Import,
    Language,
    Module,
    children,
    defined,
    field_text,
    flattened,
    has_child,
    line_of,
    text,
    words,
)

_LOCAL = "~"
_FUNCTIONS = words(
    "function_declaration generator_function_declaration function_signature function_expression generator_function "
    "arrow_function method_definition method_signature abstract_method_signature"
)
_CLASSES = words("class_declaration abstract_class_declaration class")
_TYPES = _CLASSES | words("interface_declaration type_alias_declaration enum_declaration internal_module")
_CONTAINERS = words("lexical_declaration variable_declaration ambient_declaration expression_statement")
_COMMON_JS = r"(?:module\.)?exports(?:\.([\w$]+))?"


class Script(Language):
    names = words("identifier type_identifier shorthand_property_identifier this")
    members: ClassVar = {"member_expression": ("object", "property"), "nested_type_identifier": ("module", "name")}
    calls: ClassVar = {
        "call_expression": "function",
        "new_expression": "constructor",
        **dict.fromkeys(("jsx_opening_element", "jsx_self_closing_element"), "name"),
    }
    wrappers = words("type_annotation parenthesized_expression non_null_expression generic_type")
    scopes = _FUNCTIONS | words("statement_block for_statement for_in_statement catch_clause function_type")
    # An object literal has a `this` of its own.
    classes = dict.fromkeys((*_CLASSES, "object"), "name")
    declarations = _TYPES | words(
        "function_declaration generator_function_declaration function_signature function_expression"
    )
    binders: ClassVar = {
        **dict.fromkeys(("variable_declarator", "type_parameter"), Binder("name")),
        **dict.fromkeys(("required_parameter", "optional_parameter"), Binder("pattern")),
        **dict.fromkeys(("arrow_function", "catch_clause"), Binder("parameter")),
        "formal_parameters": Binder(),
        "for_in_statement": Binder("left"),
    }
    import_nodes = words("import_statement export_statement variable_declarator")
    ignored = words("export_specifier.alias jsx_closing_element")
    selves = words("this")
    private_prefix = _LOCAL

    def outline(self, module: Module, root: Node) -> None:
        exports: list[tuple[str, str]] = []
        for node in flattened(root, _CONTAINERS):
            imports = list(self.imports(node)) if node.type in self.import_nodes else []
            if node.type == "export_statement":
                module.add_imports(imports)
                exports += [] if imports else self._read_export(module, node)
            elif imports:
                module.add_imports(imports, _LOCAL)
            elif node.type == "assignment_expression":
                exports += self._read_assignment(module, node)
            else:
                self._declare(module, node)
        families: dict[str, list[str]] = {}
        for name in module.definitions:
            families.setdefault(name.partition(".")[0], []).append(name)
        for exported, local in exports:
            if target := module.imports.get(_LOCAL + local):
                module.imports[exported] = target._replace(is_exported=True)
            elif _LOCAL + local not in families:
                module.define(Definition(exported, 1, "value", b"", may_go=True))
            for name in families.get(_LOCAL + local, ()):
                definition, member = module.definitions[name], name.removeprefix(_LOCAL + local)
                shown = definition.name if exported == "default" else exported + member
                module.define(
                    definition._replace(name=shown, may_go=definition.may_go and bool(member)), exported + member
                )
                if exported == "default" and member and module.definitions[_LOCAL + local].kind == "value":
                    module.is_open = True

    def _declare(self, module: Module, node: Node) -> list[str]:
        """Define a declaration under its local names, and return those."""
        name = node.child_by_field_name("name")
        if name and node.type == "variable_declarator" and name.type != "identifier":
            found = [text(each.child_by_field_name("value") or each) for each in children(name)]
            for each in found:
                module.define(defined(each, node, "value")._replace(may_go=True), _LOCAL + each)
            return found
        if not name or not (node.type in _FUNCTIONS | _TYPES or node.type == "variable_declarator"):
            return []
        self._define(module, _LOCAL + text(name), node)
        return [text(name)]

    def _define(self, module: Module, name: str, holder: Node, shown: str = "") -> None:
        node, shown = holder, shown or name.removeprefix(_LOCAL)
        if holder.type not in _FUNCTIONS | _TYPES:
            node = holder.child_by_field_name("value") or holder
        if node.type in _FUNCTIONS:
            definition = defined(shown, node, "function", _signature(node))
            overrides = has_child(node, "override_modifier") or f"super.{field_text(node, 'name')}(" in text(node)
            definition = definition._replace(
                gives=self.chain(node.child_by_field_name("return_type")), may_go=overrides
            )
        elif node.type in _TYPES:
            heritage = flattened(node, words("class_heritage extends_clause extends_type_clause"))
            bases = (each for each in heritage if each.parent != node and each.type != "implements_clause")
            definition = defined(shown, node, "type")._replace(bases=tuple(map(self.chain, bases)))
        else:
            gives = self.chain(holder.child_by_field_name("type")) or self.chain(node if node != holder else None)
            is_variable = (name.startswith(_LOCAL) and "." not in name) or (
                "." in name and holder.type not in ("property_identifier", "enum_assignment")
            )
            definition = defined(shown, node, "value")._replace(gives=gives, may_go=is_variable)
        module.define(definition._replace(line=line_of(holder)), name)
        if name.count(".") < MAX_NESTING and (node.type in _TYPES or node.type == "object"):
            self._define_members(module, name, node, shown)
            if node.type in _CLASSES and not definition.bases and f"{name}.constructor" not in module.definitions:
                implicit = defined(f"{shown}.constructor", node, "function", Signature())
                module.define(implicit._replace(may_go=True), f"{name}.constructor")

    def _define_members(self, module: Module, owner: str, node: Node, shown: str) -> None:
        body = node if node.type == "object" else node.child_by_field_name("body")
        for member in flattened(body, _CONTAINERS | {"export_statement"}):
            if name := _member_name(member):
                self._define(module, f"{owner}.{name}", member, f"{shown}.{name}")
            for parameter in children(member, "parameters") if name == "constructor" else ():
                if has_child(parameter, "accessibility_modifier") or has_child(parameter, "readonly"):
                    self._define(module, f"{owner}.{field_text(parameter, 'pattern')}", parameter)

    def _read_export(self, module: Module, node: Node) -> Iterator[tuple[str, str]]:
        """Yields each exported name with its local one."""
        is_default = has_child(node, "default") or has_child(node, "=")
        for child in flattened(node, _CONTAINERS | {"export_clause"}):
            if child.type == "export_specifier":
                yield field_text(child, "alias") or field_text(child, "name"), field_text(child, "name")
            elif names := self._declare(module, child):
                yield from (("default" if is_default else name, name) for name in names)
            elif is_default and child.type != "decorator":
                yield from self._export_value(module, "default", child)

    def _read_assignment(self, module: Module, node: Node) -> Iterator[tuple[str, str]]:
        left, value = field_text(node, "left"), node.child_by_field_name("right")
        while value and value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        if value and (match := re.fullmatch(_COMMON_JS, left)):
            yield from self._export_value(module, match[1] or "default", value)
        elif value and re.fullmatch(r"[\w$]+(\.prototype)?\.[\w$]+", left):
            name = _LOCAL + left.replace(".prototype.", ".")
            if name.partition(".")[0] in module.definitions:
                self._define(module, name, value)

    def _export_value(self, module: Module, name: str, value: Node) -> Iterator[tuple[str, str]]:
        if value.type in ("identifier", "shorthand_property_identifier"):
            yield name, text(value)
        elif target := _required(value):
            module.add_imports(
                [("*" if name == "default" and not target.names else name, target._replace(is_exported=True))]
            )
        elif value.type == "object" and name == "default":
            for member in children(value):
                if member.type == "spread_element":
                    module.is_open = True
                elif (key := _member_name(member)) and key != "default":
                    yield from self._export_value(module, key, member.child_by_field_name("value") or member)
        else:
            module.is_open |= name == "default" and value.type == "call_expression"
            own = field_text(value, "name") or re.sub(r".*/|\..*", "", self.home(module))
            self._define(module, name, value, own if name == "default" else name)

    def imports(self, node: Node) -> Iterator[tuple[str, Import]]:
        if node.type == "variable_declarator":
            pattern, target = node.child_by_field_name("name"), _required(node.child_by_field_name("value"))
            if not target:
                return
            if pattern and pattern.type == "identifier":
                yield text(pattern), target
            for each in children(pattern):
                name = field_text(each, "key") or field_text(each, "left") or text(each)
                yield (
                    field_text(each, "value") or name,
                    target._replace(names=(*target.names, name), line=line_of(each)),
                )
        elif source := field_text(node, "source")[1:-1]:
            whole = Import(source, (), line_of(node), node.type == "export_statement")
            if has_child(node, "*"):
                yield "*", whole
            for each in flattened(node, words("import_clause named_imports export_clause")):
                if each.type == "identifier":
                    yield text(each), whole._replace(names=("default",))
                elif each.type in ("namespace_import", "namespace_export"):
                    yield text(each.children[-1]), whole
                elif name := field_text(each, "name"):
                    yield field_text(each, "alias") or name, whole._replace(names=(name,), line=line_of(each))

    def locate(self, files: Files, path: str, module: str) -> str | None:
        return script_paths.locate(files, path, module)

    def home(self, module: Module) -> str:
        return re.sub(r"(/index)?(\.d)?\.\w+$", ".js", module.path)

    def constructor(self, type_name: str) -> str:
        return "constructor"


def _member_name(member: Node) -> str:
    if member.type.endswith("property_identifier"):
        return text(member)
    if member.type.startswith("method") and has_child(member, "set"):
        return ""
    name = field_text(member, "name") or field_text(member, "key") or field_text(member, "property")
    return name.strip("'\"") if re.fullmatch(r"['\"]?[#\w$]+['\"]?", name) else ""


def _required(node: Node | None) -> Import | None:
    """Reads `require("./tax")`, `require("./tax").rate` and `await import("./tax")`."""
    if not node or node.end_byte - node.start_byte > 300:
        return None
    pattern = r"(?:require|await\s+import)\s*\(\s*['\"]([^'\"]+)['\"]\s*\)(?:\.([\w$]+))?"
    match = re.fullmatch(pattern, text(node))
    return Import(match[1], (match[2],) if match[2] else (), line_of(node)) if match else None


def _signature(function: Node) -> Signature:
    parameters = []
    for node in children(function, "parameters") or function.children_by_field_name("parameter"):
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        optional = node.type in ("optional_parameter", "assignment_pattern") or has_child(node, "=")
        name = text(pattern) if pattern.type == "identifier" else ""
        if pattern.type != "this":
            kind = plain_type(field_text(node, "type"))
            parameters.append(Parameter(name, kind, optional, is_rest=pattern.type == "rest_pattern"))
    result = plain_type(field_text(function, "return_type"))
    manner = {"async"} if has_child(function, "async") or result.startswith("Promise<") else set()
    manner |= {"property"} if has_child(function, "get") else set()
    manner |= {"static"} if has_child(function, "static") else set()
    return Signature(tuple(parameters), "" if result in ("void", "Promise<void>") else result, frozenset(manner))


LANGUAGE = Script()
