/*
 * The loops of CollectiveLoops.java, for any MPI. Rank N reads orders "WORK BYTES CALLS" from the pipe PREFIXN. For each, rank 0
 * prints the slowest rank's microseconds for one call. Without a prefix, the program does one allreduce and ends.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST = (4 << 20) / 8, WINDOW = 64, STRIDE = 8 };
static double *source, *target;
static int rank, size;

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)inout)[i] += ((double *)in)[i];
}

#define WORLD MPI_COMM_WORLD
#define LOOP(name) else if (!strcmp(work, name)) for (int i = 0; i < calls; i++)

/* Returns the microseconds of one call; for latency, of one way; for bandwidth, of one message. */
static double run(const char *work, int n, int calls)
{
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
    MPI_Datatype column;
    MPI_Op custom;
    int other = rank ^ 1;
    MPI_Type_vector(n, 1, STRIDE, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Op_create(add, 1, &custom);
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    if (!*work)
        abort();
    LOOP("latency") {
        if (rank % 2 == 0)
            MPI_Send(source, n, MPI_DOUBLE, other, 0, WORLD);
        MPI_Recv(target, n, MPI_DOUBLE, other, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank % 2 == 1)
            MPI_Send(source, n, MPI_DOUBLE, other, 0, WORLD);
    }
    LOOP("used") { /* a ping-pong in which each side reads all lines of what it got, and writes all lines of what it sends */
        if (rank % 2 == 1)
            MPI_Recv(target, n, MPI_DOUBLE, other, 0, WORLD, MPI_STATUS_IGNORE);
        for (int line = 0; line < n; line += 8)
            source[line] = target[line] < 0 ? -1 : rank + 1;
        MPI_Send(source, n, MPI_DOUBLE, other, 0, WORLD);
        if (rank % 2 == 0)
            MPI_Recv(target, n, MPI_DOUBLE, other, 0, WORLD, MPI_STATUS_IGNORE);
    }
    LOOP("bandwidth") {
        for (int w = 0; w < WINDOW; w++)
            if (rank % 2 == 0)
                MPI_Isend(source, n, MPI_DOUBLE, other, 1, WORLD, &requests[w]);
            else
                MPI_Irecv(target, n, MPI_DOUBLE, other, 1, WORLD, &requests[w]);
        MPI_Waitall(WINDOW, requests, statuses);
        if (rank % 2 == 0)
            MPI_Recv(target, 0, MPI_DOUBLE, other, 2, WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(source, 0, MPI_DOUBLE, other, 2, WORLD);
    }
    LOOP("allreduce") MPI_Allreduce(source, target, n, MPI_DOUBLE, MPI_SUM, WORLD);
    LOOP("broadcast") MPI_Bcast(i % size == rank ? source : target, n, MPI_DOUBLE, i % size, WORLD);
    LOOP("alltoall") MPI_Alltoall(source, n, MPI_DOUBLE, target, n, MPI_DOUBLE, WORLD);
    LOOP("allgather") MPI_Allgather(source, n, MPI_DOUBLE, target, n, MPI_DOUBLE, WORLD);
    LOOP("iallreduce") {
        MPI_Iallreduce(source, target, n, MPI_DOUBLE, MPI_SUM, WORLD, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    LOOP("custom-op") MPI_Allreduce(source, target, n, MPI_DOUBLE, custom, WORLD);
    LOOP("strided") {
        MPI_Irecv(target, 1, column, other, 3, WORLD, &requests[0]);
        MPI_Isend(source, 1, column, other, 3, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    else abort();
    double micros = (MPI_Wtime() - start) * 1e6 / calls;
    MPI_Type_free(&column);
    MPI_Op_free(&custom);
    return micros / (!strcmp(work, "latency") || !strcmp(work, "used") ? 2 : !strcmp(work, "bandwidth") ? WINDOW : 1);
}

/* Every element of a rank's source is its rank plus one. */
static void check(const char *work, int n)
{
    int ok = 1;
    if (strstr(work, "reduce") || !strcmp(work, "custom-op"))
        ok = target[n - 1] == size * (size + 1) / 2;
    else if (!strcmp(work, "alltoall") || !strcmp(work, "allgather"))
        ok = target[size * n - 1] == size;
    else if (!strcmp(work, "latency") || !strcmp(work, "used") || !strcmp(work, "strided"))
        ok = target[(n - 1) * (*work == 's' ? STRIDE : 1)] == (rank ^ 1) + 1;
    if (!ok)
        MPI_Abort(WORLD, 1);
}

int main(int argc, char **argv)
{
    char path[4096], work[32];
    int bytes, calls;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (argc < 2) {
        struct timespec now;
        MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, WORLD);
        clock_gettime(CLOCK_REALTIME, &now);
        if (rank == 0)
            printf("%lld\n", now.tv_sec * 1000LL + now.tv_nsec / 1000000);
        return MPI_Finalize();
    }
    source = aligned_alloc(4096, sizeof *source * MOST * size);
    target = aligned_alloc(4096, sizeof *target * MOST * size);
    for (int i = 0; i < MOST * size; i++)
        source[i] = rank + 1, target[i] = 0;
    snprintf(path, sizeof path, "%s%d", argv[1], rank);
    FILE *orders = fopen(path, "r");
    while (orders && fscanf(orders, "%31s %d %d", work, &bytes, &calls) == 3) {
        run(work, bytes / 8, 1 + calls / 10);
        double micros = run(work, bytes / 8, calls);
        check(work, bytes / 8);
        MPI_Allreduce(MPI_IN_PLACE, &micros, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        if (rank == 0)
            printf("%f\n", micros);
        fflush(stdout);
    }
    return MPI_Finalize();
}
