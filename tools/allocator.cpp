// Read by jemalloc at start-up, if it is linked. The environment's MALLOC_CONF overrides it.
extern "C" {
const char* malloc_conf = "thp:always,metadata_thp:auto";
}
