/* Type-checks a launch's arguments against the kernel's declared parameters. */
#include "sim/device/internal.h"

#include <string.h>

static bool is_word(const char *word, size_t length, const char *text) {
    return strlen(text) == length && strncmp(word, text, length) == 0;
}

static bool is_qualifier(const char *word, size_t length) {
    static const char *const qualifiers[] = {"struct", "const",    "volatile",  "restrict",
                                             "global", "__global", "__private", "__restrict"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (is_word(word, length, qualifiers[i]))
            return true;
    return false;
}

void type_name_normalise(char *name) {
    char *end = name;
    for (const char *word = name + strspn(name, " *"); *word; word += strspn(word, " *")) {
        size_t length = strcspn(word, " *");
        if (is_word(word, length, "unsigned")) {
            *end++ = 'u';
        } else if (!is_qualifier(word, length)) {
            memmove(end, word, length);
            end += length;
        }
        word += length;
    }
    *end = '\0';
}

static cl_int read_parameter(info_subject argument, arena *memory, kernel_parameter *parameter) {
    char *name = NULL, *type = NULL;
    TRY_CL(INFO_VALUE(argument, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &parameter->space));
    TRY_CL(info_text(argument, CL_KERNEL_ARG_NAME, memory, &name));
    TRY_CL(info_text(argument, CL_KERNEL_ARG_TYPE_NAME, memory, &type));
    type_name_normalise(type);
    parameter->name = name;
    parameter->type = type;
    return CL_SUCCESS;
}

cl_int signature_read(device_kernel *kernel, arena *memory) {
    info_subject subject = {.kind = INFO_KERNEL, .object = kernel->handle};
    TRY_CL(INFO_VALUE(subject, CL_KERNEL_NUM_ARGS, &kernel->parameter_count));
    lambert_error unused;
    kernel_parameter *parameters = NULL;
    if (ALLOCATE(memory, parameters, kernel->parameter_count, &unused) != LAMBERT_OK)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < kernel->parameter_count; i++) {
        info_subject argument = {.kind = INFO_ARGUMENT, .object = kernel->handle, .argument = i};
        cl_int code = read_parameter(argument, memory, &parameters[i]);
        /* A driver that drops the declarations can still run correct launches. */
        if (code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
            return CL_SUCCESS;
        TRY_CL(code);
    }
    kernel->parameters = parameters;
    return CL_SUCCESS;
}

/* The words before a type's name, in a message. */
static const char *space_phrase(cl_kernel_arg_address_qualifier space) {
    switch (space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "a __global array of";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "a __constant array of";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "a __local array of";
    default:
        return "a value of type";
    }
}

static lambert_status check_argument(const device_kernel *kernel, size_t slot,
                                     const device_argument *argument, lambert_error *error) {
    const kernel_parameter *declared = kernel->parameters ? &kernel->parameters[slot] : NULL;
    const char *name = declared ? declared->name : "unnamed";
    const char *type = argument->buffer ? argument->buffer->type : argument->type;
    cl_kernel_arg_address_qualifier space =
        argument->size ? CL_KERNEL_ARG_ADDRESS_PRIVATE : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (!type)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "kernel %s, argument %zu (%s): got no buffer",
                    kernel->name, slot, name);
    if (declared && (space != declared->space || strcmp(type, declared->type) != 0))
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "kernel %s, argument %zu (%s): takes %s %s, but got %s %s", kernel->name, slot,
                    name, space_phrase(declared->space), declared->type, space_phrase(space), type);
    if (argument->size > MAX_VALUE_BYTES)
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "kernel %s, argument %zu (%s): a value of %zu bytes is past the limit of %d",
                    kernel->name, slot, name, argument->size, MAX_VALUE_BYTES);
    return LAMBERT_OK;
}

lambert_status signature_check(const device_kernel *kernel, const device_launch *launch,
                               lambert_error *error) {
    size_t given = launch->argument_count, declared = kernel->parameter_count;
    if (given > MAX_ARGUMENTS)
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "kernel %s: %zu arguments are past the limit of %d", kernel->name, given,
                    MAX_ARGUMENTS);
    /* Types first: they show where in the list an argument was left out or added. */
    for (size_t slot = 0; slot < min_size(given, declared); slot++)
        TRY(check_argument(kernel, slot, &launch->arguments[slot], error));
    if (given < declared && kernel->parameters)
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "kernel %s, argument %zu (%s): missing; the kernel takes %zu arguments",
                    kernel->name, given, kernel->parameters[given].name, declared);
    if (given != declared)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "kernel %s: takes %zu arguments, but got %zu",
                    kernel->name, declared, given);
    return LAMBERT_OK;
}
