package io.jfabric.fabtests.measure;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs workloads side by side, each on a thread of its own and for all of the iterations. */
record Parallel(List<? extends Workload> parts) implements Workload {
    @Override
    public long run(long size, long iterations) {
        List<CompletableFuture<Long>> runs = parts.stream()
                .map(part -> CompletableFuture.supplyAsync(
                        () -> part.run(size, iterations), Thread.ofPlatform().daemon()::start))
                .toList();
        try {
            return runs.stream().mapToLong(CompletableFuture::join).sum();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
