// The size of each structure that abi.rs mirrors, and the places of the fields that it uses, in the same order.

#include <stddef.h>

#include "ggml-backend-impl.h"

const size_t mishear_ggml_layout[] = {
    GGML_BACKEND_API_VERSION,

    sizeof(struct ggml_backend_reg),
    offsetof(struct ggml_backend_reg, api_version),
    offsetof(struct ggml_backend_reg, iface.get_name),
    offsetof(struct ggml_backend_reg, iface.get_device_count),
    offsetof(struct ggml_backend_reg, iface.get_device),
    offsetof(struct ggml_backend_reg, iface.get_proc_address),
    offsetof(struct ggml_backend_reg, context),

    sizeof(struct ggml_backend_device),
    offsetof(struct ggml_backend_device, iface.get_name),
    offsetof(struct ggml_backend_device, iface.get_description),
    offsetof(struct ggml_backend_device, iface.get_memory),
    offsetof(struct ggml_backend_device, iface.get_type),
    offsetof(struct ggml_backend_device, iface.get_props),
    offsetof(struct ggml_backend_device, iface.init_backend),
    offsetof(struct ggml_backend_device, iface.get_buffer_type),
    offsetof(struct ggml_backend_device, iface.supports_op),
    offsetof(struct ggml_backend_device, iface.supports_buft),
    offsetof(struct ggml_backend_device, reg),
    offsetof(struct ggml_backend_device, context),

    sizeof(struct ggml_backend),
    offsetof(struct ggml_backend, guid),
    offsetof(struct ggml_backend, iface.get_name),
    offsetof(struct ggml_backend, iface.free),
    offsetof(struct ggml_backend, iface.graph_compute),
    offsetof(struct ggml_backend, device),
    offsetof(struct ggml_backend, context),

    sizeof(struct ggml_backend_event),
    offsetof(struct ggml_backend_event, device),
    offsetof(struct ggml_backend_event, context),
};
