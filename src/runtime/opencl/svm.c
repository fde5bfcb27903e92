/* OpenCL's coarse shared virtual memory. The host may touch a block only while it is mapped, so
 * pinned and shared blocks rest mapped. A queue borrows those that its work may use, and gives them
 * back when the host waits for it. */
#include "runtime/opencl/api.h"

#include <string.h>

weft_status weft_opencl_alloc(weft_device *device, weft_memory_kind kind, size_t bytes,
                              void **base) {
    const weft_opencl_device *opencl = device->native;
    if (device->use.used + device->use.pooled + bytes > device->info.memory_bytes)
        return weft_fail(WEFT_OUT_OF_MEMORY, "the device is full");
    *base = weft_cl.SVMAlloc(opencl->context, CL_MEM_READ_WRITE, bytes, 0);
    if (!*base) {
        uint64_t limit = 0;
        weft_cl.GetDeviceInfo(opencl->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL);
        return weft_fail(WEFT_OUT_OF_MEMORY, "the driver refused; its largest block is %zu bytes",
                         (size_t)limit);
    }
    if (kind == WEFT_MEMORY_DEVICE)
        return WEFT_OK;
    const weft_status status = CL(EnqueueSVMMap, opencl->service_queue, true, CL_MAP_READ_AND_WRITE,
                                  *base, bytes, CL_NO_EVENTS);
    if (status)
        weft_cl.SVMFree(opencl->context, *base);
    return status;
}

void weft_opencl_release(weft_device *device, const weft_block *block) {
    const weft_opencl_device *opencl = device->native;
    if (block->kind != WEFT_MEMORY_DEVICE && !block->borrower) {
        weft_cl.EnqueueSVMUnmap(opencl->service_queue, block->base, CL_NO_EVENTS);
        weft_cl.Finish(opencl->service_queue);
    }
    weft_cl.SVMFree(opencl->context, block->base);
}

static weft_status borrow(weft_queue *queue, weft_block *block) {
    if (!block || !block->live || block->kind == WEFT_MEMORY_DEVICE || block->borrower == queue)
        return WEFT_OK;
    if (block->borrower) /* its unmap and its work come first */
        WEFT_TRY(CL(Finish, block->borrower->native));
    else
        WEFT_TRY(CL(EnqueueSVMUnmap, queue->native, block->base, CL_NO_EVENTS));
    block->borrower = queue;
    return WEFT_OK;
}

static bool may_follow_pointers(const weft_kernel *kernel) {
    for (const weft_parameter *parameter = kernel->parameters; parameter->name; ++parameter)
        if (parameter->role != WEFT_ROLE_RESULT && parameter->element == WEFT_ELEMENT_OTHER &&
            (parameter->role == WEFT_ROLE_POINTER || parameter->size > sizeof(void *)))
            return true;
    return false;
}

/* Any word among the arguments may be a pointer. Stored pointers may lead to the queue's own. */
static weft_status borrow_for_launch(weft_queue *queue, const weft_launch_command *launch) {
    weft_device *device = queue->device;
    for (size_t at = 0; at + sizeof(void *) <= launch->kernel->argument_bytes;
         at += sizeof(void *)) {
        void *word;
        memcpy(&word, (const char *)launch->arguments + at, sizeof word);
        WEFT_TRY(borrow(queue, weft_find_block(device, word)));
    }
    if (may_follow_pointers(launch->kernel))
        for (size_t i = 0; i < device->blocks.count; ++i)
            if (device->blocks.items[i].owner == queue &&
                device->blocks.items[i].kind == WEFT_MEMORY_SHARED)
                WEFT_TRY(borrow(queue, &device->blocks.items[i]));
    return borrow(queue, weft_find_block(device, launch->plan.guard));
}

weft_status weft_opencl_borrow(weft_queue *queue, const weft_command *command) {
    if (command->kind == WEFT_LAUNCH)
        return borrow_for_launch(queue, &command->launch);
    WEFT_TRY(borrow(queue, weft_find_block(queue->device, command->memory.to)));
    return borrow(queue, weft_find_block(queue->device, command->memory.from));
}

weft_status weft_opencl_give_back(weft_queue *queue) {
    for (size_t i = 0; i < queue->device->blocks.count; ++i) {
        weft_block *block = &queue->device->blocks.items[i];
        if (block->borrower != queue)
            continue;
        WEFT_TRY(CL(EnqueueSVMMap, queue->native, false, CL_MAP_READ_AND_WRITE, block->base,
                    block->capacity, CL_NO_EVENTS));
        block->borrower = NULL;
    }
    return WEFT_OK;
}

static bool list_reachable(weft_device *device) {
    weft_opencl_device *opencl = device->native;
    bool listed = true;
    opencl->reachable.count = 0;
    for (size_t i = 0; i < device->blocks.count; ++i)
        listed &= weft_push(&opencl->reachable, device->blocks.items[i].base);
    for (size_t i = 0; i < opencl->queues.count; ++i)
        listed &= weft_push(&opencl->reachable, (void *)opencl->queues.items[i]->mailbox);
    opencl->reachable_at = listed ? device->block_changes : 0;
    return listed;
}

weft_status weft_opencl_declare_memory(weft_device *device, weft_opencl_entry *entry) {
    const weft_opencl_device *opencl = device->native;
    if (opencl->reachable_at != device->block_changes && !list_reachable(device))
        return weft_no_host_memory();
    for (int i = 0; i < 2 && entry->told_at != opencl->reachable_at; ++i)
        WEFT_TRY(CL(SetKernelExecInfo, entry->kernels[i], CL_KERNEL_EXEC_INFO_SVM_PTRS,
                    opencl->reachable.count * sizeof(void *), opencl->reachable.items));
    entry->told_at = opencl->reachable_at;
    return WEFT_OK;
}
