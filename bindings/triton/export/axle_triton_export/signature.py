"""A Triton function's declared parameters, with the types that the user gave them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from inspect import Parameter as PythonParameter
from typing import Any

from .errors import ExportError

INTEGER_BYTES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "u8": 1, "u16": 2, "u32": 4, "u64": 8}
SCALAR_BYTES = {"i1": 1, **INTEGER_BYTES, "fp16": 2, "bf16": 2, "fp32": 4, "fp64": 8}
ELEMENTS = (*SCALAR_BYTES, "fp8e4nv", "fp8e4b8", "fp8e4b15", "fp8e5", "fp8e5b16")
POINTER_BYTES = 8
NO_DEFAULT = PythonParameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # "i32", "*fp32" or "constexpr"
    const: bool = False
    # As a plain default, early releases of Python 3.11 take this value for none at all.
    default: object = field(default_factory=lambda: NO_DEFAULT)
    may_fold: bool = True
    may_hint: bool = True

    @property
    def is_constexpr(self) -> bool:
        return self.type == "constexpr"

    @property
    def is_pointer(self) -> bool:
        return self.type.startswith("*")

    @property
    def is_integer(self) -> bool:
        return self.type in INTEGER_BYTES

    @property
    def size(self) -> int:
        return POINTER_BYTES if self.is_pointer else SCALAR_BYTES[self.type]

    @property
    def triton_type(self) -> str:
        return f"*k{self.type[1:]}" if self.const else self.type


def parse_type(name: str, text: object) -> tuple[str, bool]:
    """The type as a manifest spells it, and whether it is a pointer to constant data."""
    spelling = "".join(str(text).split()).lower()
    if spelling.startswith(("tensordesc", "nvtmadesc")):
        raise ExportError(
            f"{name} is a tensor descriptor argument, which Axle cannot launch: "
            "pass a pointer, and call tl.make_tensor_descriptor in the kernel"
        )
    if spelling.startswith(("(", "[")):
        raise ExportError(f"{name} is a tuple argument, which Axle cannot launch")
    prefix = next(p for p in ("const*", "*const", "*k", "*", "") if spelling.startswith(p))
    element = spelling.removeprefix(prefix)
    element = "i1" if element in ("u1", "bool") else element
    if prefix and element in ELEMENTS:
        return f"*{element}", prefix != "*"
    if not prefix and (element in SCALAR_BYTES or element == "constexpr"):
        return element, False
    raise ExportError(
        f"{name} has the unknown type {text!r}. Scalars are {' '.join(SCALAR_BYTES)}; a pointer "
        f"is * before one of those or of {' '.join(ELEMENTS[len(SCALAR_BYTES) :])}"
    )


def declare(function: Any, signature: Mapping[str, str]) -> list[Parameter]:
    """Every parameter in order. One that the source annotates needs no entry in signature."""
    for name in signature:
        if name not in function.arg_names:
            raise ExportError(
                f"the signature has {name!r}, but the parameters of {function.__name__} are "
                + ", ".join(function.arg_names)
            )
    return [_parameter(declared, signature.get(declared.name)) for declared in function.params]


def _parameter(declared: Any, given: str | None) -> Parameter:
    name = declared.name
    annotated = "constexpr" if declared.is_constexpr else declared.annotation_type
    if given is None and not annotated:
        raise ExportError(f"the signature gives no type for {name}")
    type_name, const = parse_type(name, annotated if given is None else given)
    if annotated and parse_type(name, annotated)[0] != type_name:
        raise ExportError(f"the signature makes {name} {type_name}, but the source has {annotated}")
    return Parameter(
        name,
        type_name,
        const=const or (declared.is_const and type_name.startswith("*")),
        default=declared.default,
        may_fold=not declared.do_not_specialize,
        may_hint=not (declared.do_not_specialize or declared.do_not_specialize_on_alignment),
    )
