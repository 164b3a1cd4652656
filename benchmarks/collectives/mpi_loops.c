/*
 * The loops of CollectiveLoops.java, for any MPI. Rank N reads lines of "DOUBLES CALLS" from the pipe PREFIXN, where no
 * doubles mean a barrier, and a negative number a ping-pong, of which a call is one way. For each line,
 * rank 0 prints the microseconds of a call.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 131072 };
static double *source, *target;

static double loop(int rank, int count, int calls)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < calls; i++) {
        if (count == 0)
            MPI_Barrier(MPI_COMM_WORLD);
        else if (count < 0 && i % 2 == rank)
            MPI_Send(source, -count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else if (count < 0)
            MPI_Recv(target, -count, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Allreduce(source, target, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) * 1e6 / calls;
}

int main(int argc, char **argv)
{
    int rank, size, count, calls;
    char path[4096];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    source = aligned_alloc(4096, MOST * sizeof *source);
    target = aligned_alloc(4096, MOST * sizeof *target);
    for (int i = 0; i < MOST; i++)
        source[i] = i + rank;
    snprintf(path, sizeof path, "%s%d", argv[1], rank);
    FILE *orders = fopen(path, "r");
    while (orders && fscanf(orders, "%d %d", &count, &calls) == 2 && count <= MOST) {
        memset(target, 0, abs(count) * sizeof *target);
        loop(rank, count, calls / 10);
        double micros = loop(rank, count, calls);
        for (int i = 0; i < count; i++)
            if (target[i] != (double)i * size + size * (size - 1) / 2)
                MPI_Abort(MPI_COMM_WORLD, 1);
        if (rank == 0)
            printf("%f\n", micros);
        fflush(stdout);
    }
    return MPI_Finalize();
}
