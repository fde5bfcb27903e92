/* The transport over MPI, and how it keeps one rank's failure from hanging the rest.
 *
 * A rank that fails goes to `agree`, skipping what the others will wait for. That is a swap or a
 * step of all ranks. Each such step starts with the same sum, whose first number counts failures,
 * so the failed rank joins whichever comes next. Meanwhile it answers each swap with a refusal,
 * which sends that neighbour to `agree` too. When nothing fails this costs no message. */
#include "mpi/context.h"

#include <limits.h>
#include <stdlib.h>

enum { TAG_DATA, TAG_REFUSAL, TAG_INTRODUCTION, MESSAGE_BYTES = 2048 };

#define MPI_TRY(call) WEFT_TRY(weft_mpi_check(call))

weft_status weft_mpi_check(int code) {
    if (code == MPI_SUCCESS)
        return WEFT_OK;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    return weft_fail(WEFT_DEVICE_ERROR, "MPI failed: %s", text);
}

static weft_status check_others(const weft_mpi *mpi) {
    return mpi->heard ? weft_fail(WEFT_DEVICE_ERROR, "another rank failed: weft_mpi_agree says why")
                      : WEFT_OK;
}

/* ---- Swaps ---- */

static weft_status swap_begin(weft_transport *self, const weft_parcel *parcels, size_t count) {
    weft_mpi *mpi = (weft_mpi *)self;
    WEFT_TRY(check_others(mpi));
    if (mpi->requests.count)
        return weft_fail(WEFT_INVALID_VALUE, "another exchange has begun and not ended");
    for (size_t i = 0; i < count; ++i)
        if (parcels[i].in_bytes > INT_MAX || parcels[i].out_bytes > INT_MAX)
            return weft_fail(WEFT_UNSUPPORTED, "a message to or from rank %d has 2 GiB or more",
                             parcels[i].rank);
    if (!weft_reserve(&mpi->requests.items, &mpi->requests.capacity, 2 * count,
                      sizeof(MPI_Request)))
        return weft_no_host_memory();
    MPI_Request *requests = mpi->requests.items;
    for (size_t i = 0; i < count; ++i)
        MPI_TRY(MPI_Irecv(parcels[i].in, (int)parcels[i].in_bytes, MPI_BYTE, parcels[i].rank,
                          MPI_ANY_TAG, mpi->pairs, &requests[i]));
    for (size_t i = 0; i < count; ++i) {
        MPI_TRY(MPI_Isend(parcels[i].out, (int)parcels[i].out_bytes, MPI_BYTE, parcels[i].rank,
                          TAG_DATA, mpi->pairs, &requests[count + i]));
        mpi->traffic.bytes += (int64_t)parcels[i].out_bytes;
    }
    mpi->requests.count = 2 * count;
    mpi->traffic.messages += (int64_t)count;
    mpi->traffic.most_neighbours = weft_max(mpi->traffic.most_neighbours, (int)count);
    return WEFT_OK;
}

static weft_status swap_end(weft_transport *self) {
    weft_mpi *mpi = (weft_mpi *)self;
    const size_t count = mpi->requests.count;
    mpi->requests.count = 0;
    int code = MPI_SUCCESS;
    for (size_t i = 0; i < count; ++i) {
        MPI_Status arrived;
        const int waited = MPI_Wait(&mpi->requests.items[i], &arrived);
        code = code == MPI_SUCCESS ? waited : code;
        mpi->heard |= i < count / 2 && waited == MPI_SUCCESS && arrived.MPI_TAG == TAG_REFUSAL;
    }
    MPI_TRY(code);
    return check_others(mpi);
}

/* ---- Steps of all ranks ---- */

static weft_status send_packet(weft_mpi *mpi, bool failed, const double *values, int count) {
    mpi->packet[0] = failed;
    for (int i = 1; i < WEFT_PACKET; ++i)
        mpi->packet[i] = i <= count ? values[i - 1] : 0;
    ++mpi->traffic.reductions;
    return weft_mpi_check(MPI_Iallreduce(MPI_IN_PLACE, mpi->packet, WEFT_PACKET, MPI_DOUBLE,
                                         MPI_SUM, mpi->all, &mpi->summing));
}

static weft_status receive_packet(weft_mpi *mpi) {
    MPI_TRY(MPI_Wait(&mpi->summing, MPI_STATUS_IGNORE));
    mpi->alarmed = mpi->packet[0] != 0;
    mpi->heard |= mpi->alarmed;
    return check_others(mpi);
}

/* Once this has worked, all ranks are here, and may take a step of any kind. */
static weft_status meet(weft_mpi *mpi) {
    WEFT_TRY(check_others(mpi));
    WEFT_TRY(send_packet(mpi, false, NULL, 0));
    ++mpi->traffic.reductions;
    return receive_packet(mpi);
}

static weft_status reduce(weft_mpi *mpi, double *values, int count, MPI_Op op) {
    WEFT_TRY(meet(mpi));
    return weft_mpi_check(MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, mpi->all));
}

static weft_status sum_begin(weft_transport *self, const double *values, int count) {
    weft_mpi *mpi = (weft_mpi *)self;
    WEFT_TRY(check_others(mpi));
    return count < WEFT_PACKET ? send_packet(mpi, false, values, count) : WEFT_OK;
}

static weft_status sum_end(weft_transport *self, double *values, int count) {
    weft_mpi *mpi = (weft_mpi *)self;
    if (count >= WEFT_PACKET)
        return reduce(mpi, values, count, MPI_SUM);
    WEFT_TRY(receive_packet(mpi));
    for (int i = 0; i < count; ++i)
        values[i] = mpi->packet[i + 1];
    return WEFT_OK;
}

static weft_status largest(weft_transport *self, double *values, int count) {
    return reduce((weft_mpi *)self, values, count, MPI_MAX);
}

static weft_status sum_before(weft_transport *self, int64_t value, int64_t *sum) {
    weft_mpi *mpi = (weft_mpi *)self;
    WEFT_TRY(meet(mpi));
    MPI_TRY(MPI_Scan(&value, sum, 1, MPI_INT64_T, MPI_SUM, mpi->all));
    *sum -= value;
    return WEFT_OK;
}

/* ---- Introductions: the non-blocking consensus of Hoefler, Siebert and Lumsdaine ---- */

static weft_status hear_introduction(weft_mpi *mpi, weft_peers *peers, bool *lost) {
    int arrived;
    MPI_Status from;
    MPI_TRY(MPI_Iprobe(MPI_ANY_SOURCE, TAG_INTRODUCTION, mpi->all, &arrived, &from));
    if (!arrived)
        return WEFT_OK;
    weft_peer peer = {.rank = from.MPI_SOURCE};
    MPI_TRY(MPI_Recv(&peer.in, 1, MPI_INT64_T, peer.rank, TAG_INTRODUCTION, mpi->all,
                     MPI_STATUS_IGNORE));
    *lost |= !weft_push(peers, peer);
    return WEFT_OK;
}

/* A rank enters the barrier once its own introductions have been heard,
 * so when that ends all are. */
static weft_status spread_introductions(weft_mpi *mpi, weft_peers *peers, int64_t *counts,
                                        MPI_Request *requests) {
    const size_t known = peers->count;
    WEFT_TRY(meet(mpi));
    for (size_t i = 0; i < known; ++i) {
        counts[i] = peers->items[i].out;
        MPI_TRY(MPI_Issend(&counts[i], 1, MPI_INT64_T, peers->items[i].rank, TAG_INTRODUCTION,
                           mpi->all, &requests[i]));
    }
    mpi->traffic.messages += (int64_t)known;
    mpi->traffic.bytes += (int64_t)(known * sizeof *counts);
    bool lost = false;
    for (size_t i = 0; i <= known; ++i) {
        if (i == known)
            MPI_TRY(MPI_Ibarrier(mpi->all, &requests[i]));
        for (int done = 0; !done;) {
            WEFT_TRY(hear_introduction(mpi, peers, &lost));
            MPI_TRY(MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE));
        }
    }
    return lost ? weft_no_host_memory() : WEFT_OK;
}

static int by_rank(const void *a, const void *b) {
    return ((const weft_peer *)a)->rank - ((const weft_peer *)b)->rank;
}

static weft_status introduce(weft_transport *self, weft_peers *peers) {
    int64_t *counts;
    WEFT_TRY(weft_new_host(&counts, peers->count));
    MPI_Request *requests = NULL;
    weft_status status = weft_new_host(&requests, peers->count + 1);
    status = status ? status : spread_introductions((weft_mpi *)self, peers, counts, requests);
    free(counts);
    free(requests);
    if (status || !peers->count)
        return status;
    qsort(peers->items, peers->count, sizeof *peers->items, by_rank);
    weft_peer *last = peers->items;
    for (const weft_peer *peer = last + 1; peer < peers->items + peers->count; ++peer)
        if (peer->rank == last->rank)
            *last = (weft_peer){last->rank, last->out + peer->out, last->in + peer->in};
        else
            *++last = *peer;
    peers->count = last + 1 - peers->items;
    return WEFT_OK;
}

/* ---- Agreement ---- */

/* Without memory for the message, MPI cuts it short and says so, which is as good here. */
static weft_status refuse_swap(weft_mpi *mpi, const MPI_Status *from) {
    int bytes;
    MPI_TRY(MPI_Get_count(from, MPI_BYTE, &bytes));
    void *discarded = malloc(bytes + (size_t)1);
    MPI_Recv(discarded, discarded ? bytes : 0, MPI_BYTE, from->MPI_SOURCE, TAG_DATA, mpi->pairs,
             MPI_STATUS_IGNORE);
    free(discarded);
    return weft_mpi_check(MPI_Send(NULL, 0, MPI_BYTE, from->MPI_SOURCE, TAG_REFUSAL, mpi->pairs));
}

static weft_status refuse_swaps_during_sum(weft_mpi *mpi) {
    for (int done = 0, arrived; !done;) {
        MPI_Status from;
        MPI_TRY(MPI_Iprobe(MPI_ANY_SOURCE, TAG_DATA, mpi->pairs, &arrived, &from));
        if (arrived)
            WEFT_TRY(refuse_swap(mpi, &from));
        MPI_TRY(MPI_Test(&mpi->summing, &done, MPI_STATUS_IGNORE));
    }
    return WEFT_OK;
}

/* Finishes what this rank had begun, and takes part in a sum that raises the alarm if any rank has
 * `failed`. */
static weft_status sound_out(weft_mpi *mpi, bool failed) {
    swap_end(&mpi->transport);
    failed |= mpi->heard;
    for (bool own = false; !mpi->alarmed && !own;) {
        own = mpi->summing == MPI_REQUEST_NULL;
        if (own)
            WEFT_TRY(send_packet(mpi, failed, NULL, 0));
        if (failed)
            WEFT_TRY(refuse_swaps_during_sum(mpi));
        receive_packet(mpi);
    }
    return WEFT_OK;
}

typedef struct {
    weft_status status;
    char message[MESSAGE_BYTES];
} verdict;

/* Ranks may still be in a swap until the first of these two sums ends. The second holds them back
 * until none refuses any more. */
static weft_status share_verdict(weft_mpi *mpi, verdict *own) {
    enum { LOWEST, ON_ALL };
    int failed[] = {own->status ? mpi->transport.rank : INT_MAX, own->status != WEFT_OK};
    MPI_TRY(MPI_Iallreduce(MPI_IN_PLACE, failed, 2, MPI_INT, MPI_MIN, mpi->all, &mpi->summing));
    WEFT_TRY(refuse_swaps_during_sum(mpi));
    if (failed[LOWEST] != mpi->transport.rank)
        memset(own, 0, sizeof *own);
    MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, own, sizeof *own, MPI_BYTE, MPI_BOR, mpi->all));
    mpi->heard = mpi->alarmed = false;
    return failed[ON_ALL] ? weft_fail(own->status, "%s", own->message)
                          : weft_fail(own->status, "rank %d: %s", failed[LOWEST], own->message);
}

static weft_status agree(weft_transport *self, weft_status status) {
    weft_mpi *mpi = (weft_mpi *)self;
    verdict own = {.status = mpi->heard ? WEFT_OK : status};
    if (own.status)
        snprintf(own.message, sizeof own.message, "%s", weft_message());
    WEFT_TRY(sound_out(mpi, status != WEFT_OK));
    return mpi->alarmed ? share_verdict(mpi, &own) : WEFT_OK;
}

void weft_mpi_wire(weft_mpi *mpi) {
    weft_transport *transport = &mpi->transport;
    transport->swap_begin = swap_begin;
    transport->swap_end = swap_end;
    transport->sum_begin = sum_begin;
    transport->sum_end = sum_end;
    transport->max = largest;
    transport->sum_before = sum_before;
    transport->introduce = introduce;
    transport->agree = agree;
    mpi->summing = MPI_REQUEST_NULL;
}
