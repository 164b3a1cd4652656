/* Plays the scripts of MpiScript under MPI, as MpiPlayer does on jfabric. Usage: player SCRIPTS OUTPUT_PREFIX */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1024, MAX_PARTS = 64 };
enum { BUFFER, FORGET, END, SEND, RECEIVE, SEND_RECEIVE, WAIT, SPLIT, CREATE, GRID, GRAPH, COLLECTIVE, WINDOW, ACCESS };
enum { BARRIER, BROADCAST, REDUCE, ALLREDUCE, SCAN, EXSCAN, REDUCE_SCATTER, REDUCE_SCATTERV, GATHER, GATHERV, SCATTER,
       SCATTERV, ALLGATHER, ALLGATHERV, ALL_TO_ALL, ALL_TO_ALLV, NEAR_ALLGATHER, NEAR_ALLGATHERV, NEAR_ALL_TO_ALL,
       NEAR_ALL_TO_ALLV };
enum { PLAIN, SYNCHRONOUS, PERSISTENT, PROBED, MATCHED };
enum { FENCE, LOCK, LOCK_SHARED, UNLOCK, FREE, PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH, SWAP };

struct buffer { unsigned char *bytes; int type, count; };
struct view { void *at; int count, total; MPI_Datatype type, element; };
struct parts { int count, counts[MAX_PARTS], offsets[MAX_PARTS]; };

static const int sizes[] = {1, 4, 8, 4, 8};
static const MPI_Datatype types[] = {MPI_INT8_T, MPI_INT32_T, MPI_INT64_T, MPI_FLOAT, MPI_DOUBLE};
static MPI_Op reducers[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC,
                            MPI_OP_NULL};
static struct buffer buffers[SLOTS];
static MPI_Comm comms[SLOTS];
static MPI_Request requests[SLOTS];
static int receives[SLOTS], buffer_count, comm_count = 1;
static MPI_Win window;
static FILE *out;
static char *cursor;

/* Debian's MPICH polls UCX without a pause, which makes each message cost a time slice if ranks share cores. */
unsigned ucp_worker_progress(void *worker) {
    static unsigned (*real)(void *);
    if (!real) real = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned work = real(worker);
    if (!work) sched_yield();
    return work;
}

static int next(void) { return (int)strtol(cursor, &cursor, 10); }

static int next_rank(void) {
    int rank = next();
    return rank == -1 ? MPI_ANY_SOURCE : rank == -2 ? MPI_PROC_NULL : rank;
}

static int next_tag(void) {
    int tag = next();
    return tag == -1 ? MPI_ANY_TAG : tag;
}

static int next_list(int *list) {
    int count = next();
    for (int i = 0; i < count; i++) list[i] = next();
    return count;
}

static struct view next_view(void) {
    struct buffer *buffer = &buffers[next()];
    int first = next(), blocks = next(), length = next(), stride = next();
    struct view view = {buffer->bytes + (size_t)first * sizes[buffer->type], length, blocks * length,
                        types[buffer->type], types[buffer->type]};
    if (blocks != 1) {
        MPI_Type_vector(blocks, length, stride, view.element, &view.type);
        MPI_Type_commit(&view.type);
        view.count = 1;
    }
    return view;
}

static void release(struct view *view) {
    if (view->type != view->element) MPI_Type_free(&view->type);
}

static void first_non_zero(void *earlier, void *later, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        if (((int64_t *)earlier)[i]) ((int64_t *)later)[i] = ((int64_t *)earlier)[i];
}

static void fill(void) {
    int slot = next();
    struct buffer *buffer = &buffers[slot];
    buffer->type = next();
    buffer->count = next();
    buffer->bytes = calloc((size_t)buffer->count + 1, 8);
    buffer_count = slot + 1;
    uint64_t state = (uint64_t)next();
    for (int i = 0; i < buffer->count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        int value = (int)(state >> 33) % 19 - 9;
        switch (buffer->type) {
        case 0: ((int8_t *)buffer->bytes)[i] = (int8_t)value; break;
        case 1: ((int32_t *)buffer->bytes)[i] = value; break;
        case 2: ((int64_t *)buffer->bytes)[i] = value; break;
        case 3: ((float *)buffer->bytes)[i] = (float)value; break;
        default: ((double *)buffer->bytes)[i] = value;
        }
    }
}

static void end(void) {
    for (int slot = 0; slot < buffer_count; slot++) {
        struct buffer *buffer = &buffers[slot];
        uint32_t hash = 1;
        for (int i = 0; buffer->bytes && i < buffer->count * sizes[buffer->type]; i++)
            hash = 31 * hash + (uint32_t)(int8_t)buffer->bytes[i];
        if (buffer->bytes) fprintf(out, "buffer %d has %d\n", slot, (int32_t)hash);
        free(buffer->bytes);
        buffer->bytes = NULL;
    }
    for (; comm_count > 1; comm_count--)
        if (comms[comm_count - 1] != MPI_COMM_NULL) MPI_Comm_free(&comms[comm_count - 1]);
    fprintf(out, "end of script %d\n", next());
}

static void report(MPI_Status *status) {
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    if (bytes == 0 && status->MPI_TAG == MPI_ANY_TAG) fprintf(out, "nothing\n");
    else fprintf(out, "%d bytes from rank %d with tag %d\n", bytes, status->MPI_SOURCE, status->MPI_TAG);
}

/* Each operation is started. One that the script wants blocking, with the request -1, is then waited for. */
static void finish(MPI_Request *request, int is_receive) {
    MPI_Status status = {.MPI_TAG = MPI_ANY_TAG};
    MPI_Wait(request, &status);
    if (*request != MPI_REQUEST_NULL) MPI_Request_free(request);
    if (is_receive) report(&status);
}

static void keep(int slot, MPI_Request request, int is_receive) {
    if (slot < 0) return finish(&request, is_receive);
    requests[slot] = request;
    receives[slot] = is_receive;
}

static void message(int is_receive) {
    int mode = next();
    MPI_Comm comm = comms[next()];
    int slot = next();
    struct view v = next_view();
    int rank = next_rank(), tag = next_tag();
    MPI_Request request;
    MPI_Message matched;
    MPI_Status status;
    if (mode == PERSISTENT) {
        if (is_receive) MPI_Recv_init(v.at, v.count, v.type, rank, tag, comm, &request);
        else MPI_Send_init(v.at, v.count, v.type, rank, tag, comm, &request);
        MPI_Start(&request);
    } else if (mode == MATCHED) {
        MPI_Mprobe(rank, tag, comm, &matched, &status);
        report(&status);
        MPI_Imrecv(v.at, v.count, v.type, &matched, &request);
    } else if (is_receive) {
        if (mode == PROBED) {
            MPI_Probe(rank, tag, comm, &status);
            report(&status);
        }
        MPI_Irecv(v.at, v.count, v.type, rank, tag, comm, &request);
    } else {
        (mode == SYNCHRONOUS ? MPI_Issend : MPI_Isend)(v.at, v.count, v.type, rank, tag, comm, &request);
    }
    keep(slot, request, is_receive);
    release(&v);
}

static void send_receive(void) {
    MPI_Comm comm = comms[next()];
    struct view s = next_view(), r = next_view();
    int to = next_rank(), send_tag = next_tag(), from = next_rank(), receive_tag = next_tag();
    MPI_Status status;
    if (s.at == r.at) MPI_Sendrecv_replace(s.at, s.count, s.type, to, send_tag, from, receive_tag, comm, &status);
    else MPI_Sendrecv(s.at, s.count, s.type, to, send_tag, r.at, r.count, r.type, from, receive_tag, comm, &status);
    report(&status);
    release(&s);
    release(&r);
}

static void make(int what) {
    int slot = next();
    MPI_Comm parent = comms[next()], *made = &comms[slot];
    for (; comm_count <= slot; comm_count++) comms[comm_count] = MPI_COMM_NULL;
    int one[MAX_PARTS], other[MAX_PARTS], count = next_list(one), other_count = next_list(other);
    if (what == SPLIT) {
        MPI_Comm_split(parent, one[0] < 0 ? MPI_UNDEFINED : one[0], one[1], made);
    } else if (what == GRID) {
        MPI_Cart_create(parent, count, one, other, 0, made);
    } else if (what == GRAPH) {
        int weights[MAX_PARTS] = {0};
        MPI_Dist_graph_create_adjacent(parent, count, one, weights, other_count, other, weights, MPI_INFO_NULL, 0, made);
    } else {
        MPI_Group all, chosen, left, both;
        MPI_Comm_group(parent, &all);
        MPI_Group_incl(all, count, one, &chosen);
        MPI_Group_excl(all, other_count, other, &left);
        MPI_Group_union(chosen, left, &both);
        MPI_Comm_create(parent, both, made);
    }
    int rank = -1, size = 0;
    if (*made != MPI_COMM_NULL) {
        MPI_Comm_rank(*made, &rank);
        MPI_Comm_size(*made, &size);
    }
    fprintf(out, "rank %d of %d\n", rank, size);
}

static struct parts *next_parts(int slot, int side) {
    static struct parts all[SLOTS + 1][2]; /* which must last as long as a request */
    struct parts *parts = &all[slot + 1][side];
    parts->count = next_list(parts->counts);
    next_list(parts->offsets);
    return parts;
}

static void collective(void) {
    int kind = next();
    MPI_Comm c = comms[next()];
    int slot = next(), reducer = next(), root = next(), in_place = next();
    struct view s = next_view(), r = next_view();
    struct parts *sp = next_parts(slot, 0), *rp = next_parts(slot, 1);
    MPI_Op op = reducers[reducer];
    int pairs = op == MPI_MINLOC || op == MPI_MAXLOC, n = pairs ? s.total / 2 : s.total;
    int sent = sp->count ? s.total / sp->count : 0, received = rp->count ? r.total / rp->count : 0;
    MPI_Datatype t = pairs ? MPI_2INT : s.element, e = r.element;
    void *from = in_place ? MPI_IN_PLACE : s.at, *to = in_place ? MPI_IN_PLACE : r.at;
    MPI_Request q;
    switch (kind) {
    case BARRIER: MPI_Ibarrier(c, &q); break;
    case BROADCAST: MPI_Ibcast(r.at, r.count, r.type, root, c, &q); break;
    case REDUCE: MPI_Ireduce(from, r.at, n, t, op, root, c, &q); break;
    case ALLREDUCE: MPI_Iallreduce(from, r.at, n, t, op, c, &q); break;
    case SCAN: MPI_Iscan(from, r.at, n, t, op, c, &q); break;
    case EXSCAN: MPI_Iexscan(from, r.at, n, t, op, c, &q); break;
    case REDUCE_SCATTER: MPI_Ireduce_scatter_block(from, r.at, r.total, t, op, c, &q); break;
    case REDUCE_SCATTERV: MPI_Ireduce_scatter(from, r.at, sp->counts, t, op, c, &q); break;
    case GATHER: MPI_Igather(from, s.count, s.type, r.at, s.total, e, root, c, &q); break;
    case GATHERV: MPI_Igatherv(from, s.count, s.type, r.at, rp->counts, rp->offsets, e, root, c, &q); break;
    case SCATTER: MPI_Iscatter(s.at, r.total, e, to, r.count, r.type, root, c, &q); break;
    case SCATTERV: MPI_Iscatterv(s.at, sp->counts, sp->offsets, e, to, r.count, r.type, root, c, &q); break;
    case ALLGATHER: MPI_Iallgather(from, s.count, s.type, r.at, s.total, e, c, &q); break;
    case ALLGATHERV: MPI_Iallgatherv(from, s.count, s.type, r.at, rp->counts, rp->offsets, e, c, &q); break;
    case ALL_TO_ALL: MPI_Ialltoall(from, sent, e, r.at, received, e, c, &q); break;
    case ALL_TO_ALLV:
        MPI_Ialltoallv(from, sp->counts, sp->offsets, e, r.at, rp->counts, rp->offsets, e, c, &q);
        break;
    case NEAR_ALLGATHER: MPI_Ineighbor_allgather(s.at, s.count, s.type, r.at, s.total, e, c, &q); break;
    case NEAR_ALLGATHERV:
        MPI_Ineighbor_allgatherv(s.at, s.count, s.type, r.at, rp->counts, rp->offsets, e, c, &q);
        break;
    case NEAR_ALL_TO_ALL: MPI_Ineighbor_alltoall(s.at, sent, e, r.at, received, e, c, &q); break;
    default: MPI_Ineighbor_alltoallv(s.at, sp->counts, sp->offsets, e, r.at, rp->counts, rp->offsets, e, c, &q);
    }
    keep(slot, q, 0);
    release(&s);
    release(&r);
}

static void window_call(void) {
    int call = next(), rank = next(), index = next();
    MPI_Op op = reducers[next()];
    struct view v = next_view(), r = next_view();
    switch (call) {
    case FENCE: MPI_Win_fence(0, window); break;
    case LOCK: MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window); break;
    case LOCK_SHARED: MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window); break;
    case UNLOCK: MPI_Win_unlock(rank, window); break;
    case FREE: MPI_Win_free(&window); break;
    case PUT: MPI_Put(v.at, v.count, v.type, rank, index, v.total, v.element, window); break;
    case GET: MPI_Get(v.at, v.count, v.type, rank, index, v.total, v.element, window); break;
    case ACCUMULATE: MPI_Accumulate(v.at, v.count, v.type, rank, index, v.total, v.element, op, window); break;
    case GET_ACCUMULATE:
        MPI_Get_accumulate(v.at, v.count, v.type, r.at, r.count, r.type, rank, index, v.total, v.element, op, window);
        break;
    case FETCH: MPI_Fetch_and_op(v.at, r.at, v.element, rank, index, op, window); break;
    default: MPI_Compare_and_swap(v.at, (int64_t *)v.at + 1, r.at, v.element, rank, index, window);
    }
    release(&v);
    release(&r);
}

static void play(int step) {
    if (step == BUFFER) {
        fill();
    } else if (step == FORGET) {
        struct buffer *buffer = &buffers[next()];
        int first = next(), size = sizes[buffer->type];
        memset(buffer->bytes + (size_t)first * size, 0, (size_t)(buffer->count - first) * size);
    } else if (step == END) {
        end();
    } else if (step == SEND || step == RECEIVE) {
        message(step == RECEIVE);
    } else if (step == SEND_RECEIVE) {
        send_receive();
    } else if (step == WAIT) {
        int slot = next();
        finish(&requests[slot], receives[slot]);
    } else if (step == COLLECTIVE) {
        collective();
    } else if (step == WINDOW) {
        MPI_Comm comm = comms[next()];
        struct buffer *buffer = &buffers[next()];
        int size = sizes[buffer->type];
        MPI_Win_create(buffer->bytes, (MPI_Aint)buffer->count * size, size, MPI_INFO_NULL, comm, &window);
    } else if (step == ACCESS) {
        window_call();
    } else {
        make(step);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(comms[0] = MPI_COMM_WORLD, &rank);
    MPI_Op_create(first_non_zero, 0, &reducers[9]);
    char line[4096];
    snprintf(line, sizeof line, "%s%d", argv[2], rank);
    FILE *in = fopen(argv[1], "r");
    out = fopen(line, "w");
    if (!in || !out) MPI_Abort(MPI_COMM_WORLD, 2);
    while ((cursor = fgets(line, sizeof line, in)))
        if (next() == rank) play(next());
    fclose(out);
    return MPI_Finalize();
}
