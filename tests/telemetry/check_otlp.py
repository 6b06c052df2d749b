"""Checks OTLP/JSON requests, one a line, against OpenTelemetry's protobuf definitions.

It runs in the tool venv, and prints the requests as protobuf understood them.
"""

import base64
import json
import sys

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

ID_BYTES = {"traceId": 16, "spanId": 8, "parentSpanId": 8}


def to_protobuf_json(fields):
    """OTLP differs from protobuf's own JSON: ids are hex, and enumerations must be numbers."""
    for name in fields.keys() & ID_BYTES.keys():
        identifier = bytes.fromhex(fields[name])
        assert len(identifier) == ID_BYTES[name] and any(identifier), name
        fields[name] = base64.b64encode(identifier).decode()
    assert all(isinstance(fields.get(name, 0), int) for name in ("kind", "code"))
    assert not any("_" in name for name in fields)
    return fields


for line in sys.stdin:
    request = json.loads(line, object_hook=to_protobuf_json)
    parsed = json_format.ParseDict(request, ExportTraceServiceRequest())
    print(json_format.MessageToJson(parsed, indent=None))
