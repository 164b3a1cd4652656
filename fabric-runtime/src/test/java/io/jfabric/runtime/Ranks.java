package io.jfabric.runtime;

import io.jfabric.Hints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;

/** A job whose ranks are threads of this process. */
final class Ranks implements AutoCloseable {
    interface Body<T> {
        T run(Job job) throws Exception;
    }

    interface Action {
        void run(Job job) throws Exception;
    }

    static final Hints SHM = Hints.rdm();
    static final Hints TCP = Hints.rdm().provider("efa").fabric("efa-soft").set("FI_EFA_ENABLE_SHM_TRANSFER", "0");

    final List<Job> jobs;

    Ranks(int size, Hints hints) {
        try {
            Path directory = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "job");
            jobs = together(
                    size,
                    rank -> () -> Job.builder()
                            .hints(hints)
                            .directory(directory, rank, size)
                            .join());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> List<T> together(int size, IntFunction<Callable<T>> tasks) {
        return together(size, Duration.ofMinutes(1), tasks);
    }

    static <T> List<T> together(int size, Duration patience, IntFunction<Callable<T>> tasks) {
        List<CompletableFuture<T>> results = new ArrayList<>();
        CompletableFuture<Object> failure = new CompletableFuture<>();
        for (int rank = 0; rank < size; rank++) {
            Callable<T> task = tasks.apply(rank);
            CompletableFuture<T> result = new CompletableFuture<>();
            results.add(result);
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    result.complete(task.call());
                } catch (Throwable e) {
                    failure.completeExceptionally(e);
                }
            });
        }
        CompletableFuture.anyOf(failure, CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)))
                .orTimeout(patience.toSeconds(), TimeUnit.SECONDS)
                .join();
        return results.stream().map(CompletableFuture::join).toList();
    }

    <T> List<T> call(Body<T> body) {
        return together(jobs.size(), rank -> () -> body.run(jobs.get(rank)));
    }

    void run(Action action) {
        call(job -> {
            action.run(job);
            return job;
        });
    }

    @Override
    public void close() {
        jobs.forEach(Job::close);
    }
}
