"""The names that host scripts import."""

from .._layout import FP16TYPE, SdkLayout
from .._platform import (SdkCompileArtifacts, SdkExecutionPlatform, SdkTarget, SimfabConfig, get_platform,
                         get_simulator, get_system)
from .._regions import CodeRegion, Color, Edge, EdgeRouteInfo, PortHandle, Route, RoutingPosition, get_edge_routing
from .._runtime import SdkRuntime, Task
from .._transfers import MemcpyDataType, MemcpyOrder

ROW_MAJOR, COL_MAJOR = MemcpyOrder.ROW_MAJOR, MemcpyOrder.COL_MAJOR
MEMCPY_32BIT, MEMCPY_16BIT = MemcpyDataType.MEMCPY_32BIT, MemcpyDataType.MEMCPY_16BIT

__all__ = [
    "COL_MAJOR", "CodeRegion", "Color", "Edge", "EdgeRouteInfo", "FP16TYPE", "MEMCPY_16BIT", "MEMCPY_32BIT",
    "MemcpyDataType", "MemcpyOrder", "PortHandle", "ROW_MAJOR", "Route", "RoutingPosition", "SdkCompileArtifacts",
    "SdkExecutionPlatform", "SdkLayout", "SdkRuntime", "SdkTarget", "SimfabConfig", "Task", "get_edge_routing",
    "get_platform", "get_simulator", "get_system",
]
