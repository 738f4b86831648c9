"""An analysis as strict JSON, and back."""

import dataclasses
import functools
import json
import math
from typing import Any

import cattrs
import cattrs.gen
import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.errors import InputError
from chaostat.analysis.record import AnalysisRecord
from chaostat.analysis.schema import FORMAT, FORMAT_VERSION, MIGRATIONS, SAVED_FIELDS
from chaostat.classification.findings import Findings


def to_json(record: AnalysisRecord) -> str:
    """NaN is written as null, and an infinity as the text "inf" or "-inf"."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION}
    return json.dumps(header | _converter().unstructure(record, AnalysisRecord), allow_nan=False)


def from_json(text: str | bytes) -> list[AnalysisRecord]:
    """Read one analysis, or a list of them."""
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON: {error}.") from error
    return [_structured(each) for each in (saved if saved and isinstance(saved, list) else [saved])]


def _structured(saved: Any) -> AnalysisRecord:
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("This JSON is not one saved chaostat analysis, nor a list of them.")
    version = saved.get("format_version")
    if version not in (*MIGRATIONS, FORMAT_VERSION):
        raise InputError(
            f"The analysis is saved in format version {version!r}, and this chaostat reads "
            f"versions 1 to {FORMAT_VERSION}. Upgrade chaostat."
        )
    for older in range(int(version), FORMAT_VERSION):
        saved = MIGRATIONS[older](saved)
    try:
        return _converter().structure(saved, AnalysisRecord)
    except cattrs.BaseValidationError as error:
        fault = cattrs.transform_error(error)[0]
        raise InputError(f"The saved analysis is damaged: {fault}.") from error


@functools.cache
def _converter() -> cattrs.Converter:
    converter = cattrs.Converter()
    for plain_type in (int, bool):  # Records may hold NumPy's scalars.
        converter.register_unstructure_hook(plain_type, plain_type)
    converter.register_unstructure_hook(float, _write_float)
    converter.register_structure_hook(float, lambda x, _: math.nan if x is None else float(x))
    converter.register_unstructure_hook_func(lambda kind: kind in (Floats, Ints), _write_array)
    converter.register_structure_hook_func(
        lambda kind: kind in (Floats, Ints),
        lambda items, kind: np.array(items, np.float64 if kind == Floats else np.int64),
    )
    converter.register_structure_hook_func(lambda kind: kind == float | str | None, lambda x, _: x)
    converter.register_unstructure_hook(Findings, _write_findings)
    converter.register_structure_hook(Findings, _read_findings)
    for register, make in (
        (converter.register_structure_hook_factory, cattrs.gen.make_dict_structure_fn),
        (converter.register_unstructure_hook_factory, cattrs.gen.make_dict_unstructure_fn),
    ):
        register(SAVED_FIELDS.__contains__, functools.partial(_by_schema, make))
    return converter


def _by_schema(make: Any, record: type, converter: cattrs.Converter) -> Any:
    keys = SAVED_FIELDS[record]
    overrides = {
        field.name: cattrs.override(rename=keys.get(field.name), omit=field.name not in keys)
        for field in dataclasses.fields(record)
    }
    return make(record, converter, **overrides)


def _write_findings(findings: Findings) -> dict[str, Any]:
    return {
        name: value if isinstance(value, int) else _write_float(value)
        for name, value in findings.items()
    }


def _read_findings(saved: dict[str, Any], _: type) -> Findings:
    """Counts and flags keep their types."""
    return Findings(
        {
            name: value if isinstance(value, int) else float("nan" if value is None else value)
            for name, value in saved.items()
        }
    )


def _write_float(value: float) -> float | str | None:
    return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)


def _write_array(values: Array) -> list[Any]:
    if np.isfinite(values).all():
        return values.tolist()
    return [_write_array(item) if values.ndim > 1 else _write_float(item) for item in values]
