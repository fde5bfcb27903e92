/* Whose a global index is, with no table of all ranks. Each index has a registrar: the rank that
 * would own it if the shares were equal. Owners register their ranges there, and others ask there.
 * This is the assumed partition of Baker, Falgout and Yang. */
#include "mpi/context.h"

#include <stdlib.h>

typedef struct {
    int64_t first, rank;
} owner;

typedef struct {
    weft_peers peers;
    owner *out, *in;
    int64_t arrived;
} delivery;

static void free_delivery(delivery *done) {
    free(done->peers.items);
    free(done->out);
    free(done->in);
}

static int registrar_of(const weft_space *space, int64_t index) {
    return (int)(index / (space->total / space->transport->ranks + 1));
}

/* Sends the same `count` owners to each peer that has `out` set. */
static weft_status deliver(weft_transport *transport, const owner *owners, int64_t count,
                           delivery *mail) {
    weft_peers *peers = &mail->peers;
    WEFT_TRY(weft_new_host(&mail->out, count * (int64_t)peers->count));
    for (size_t i = 0; i < peers->count; ++i) {
        peers->items[i].out = count;
        memcpy(mail->out + i * count, owners, count * sizeof *owners);
    }
    WEFT_TRY(transport->introduce(transport, peers));
    for (size_t i = 0; i < peers->count; ++i)
        mail->arrived += peers->items[i].in;
    WEFT_TRY(weft_new_host(&mail->in, mail->arrived));
    return weft_swap(transport, peers, false, mail->out, mail->in, sizeof *owners);
}

static weft_status register_own(const weft_space *space, delivery *registered) {
    const int last = space->owned ? registrar_of(space, space->first + space->owned - 1) : -1;
    for (int rank = registrar_of(space, space->first); rank <= last; ++rank)
        if (!weft_push(&registered->peers, (weft_peer){.rank = rank}))
            return weft_no_host_memory();
    return deliver(space->transport, &(owner){space->first, space->transport->rank}, 1, registered);
}

/* Leaves in `answers` the ranks that have asked here. */
static weft_status ask(const weft_space *space, const int64_t *indices, int64_t count,
                       weft_peers *asked, delivery *answers) {
    for (int64_t i = 0; i < count; ++i) {
        const int rank = registrar_of(space, indices[i]);
        if ((!i || rank != registrar_of(space, indices[i - 1])) &&
            !weft_push(asked, (weft_peer){.rank = rank, .out = 1}))
            return weft_no_host_memory();
    }
    WEFT_TRY(space->transport->introduce(space->transport, asked));
    for (size_t i = 0; i < asked->count; ++i)
        if (asked->items[i].in &&
            !weft_push(&answers->peers, (weft_peer){.rank = asked->items[i].rank}))
            return weft_no_host_memory();
    return WEFT_OK;
}

weft_status weft_mpi_find_owners(const weft_space *space, int64_t *indices, int64_t count) {
    delivery registered = {0}, answers = {0};
    weft_peers asked = {0};
    weft_status status = register_own(space, &registered);
    status = status ? status : ask(space, indices, count, &asked, &answers);
    if (!status)
        status = deliver(space->transport, registered.in, registered.arrived, &answers);
    /* The answers ascend, as the registrars and each one's owners do. */
    for (int64_t i = 0, at = 0; !status && i < count; ++i) {
        while (at + 1 < answers.arrived && answers.in[at + 1].first <= indices[i])
            ++at;
        indices[i] = weft_name_of((int)answers.in[at].rank, indices[i] - answers.in[at].first);
    }
    free(asked.items);
    free_delivery(&registered);
    free_delivery(&answers);
    return status;
}
