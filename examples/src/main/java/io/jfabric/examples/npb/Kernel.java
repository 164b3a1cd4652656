package io.jfabric.examples.npb;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;

/** What the three programs share: their argument, their last line and their exit code. */
final class Kernel {
    private Kernel() {}

    /** Runs a kernel, which tells on every rank whether its result is the published one. */
    static <C extends Enum<C>> void run(
            String name, Class<C> classes, String[] arguments, BiPredicate<Communicator, C> kernel) {
        Optional<C> size = EnumSet.allOf(classes).stream()
                .filter(each -> arguments.length == 1 && each.name().equalsIgnoreCase(arguments[0]))
                .findAny();
        if (size.isEmpty()) {
            System.err.println(name + " takes one of the classes " + EnumSet.allOf(classes));
            System.exit(2);
        }
        boolean verified;
        try (Job job = Job.join()) {
            long start = System.nanoTime();
            verified = kernel.test(job.world(), size.orElseThrow());
            if (job.rank() == 0) {
                System.out.printf(
                        Locale.ROOT,
                        "%s class %s on %d ranks: %s in %.2f s%n",
                        name,
                        size.orElseThrow(),
                        job.size(),
                        verified ? "verified" : "WRONG",
                        (System.nanoTime() - start) / 1e9);
            }
        }
        if (!verified) {
            System.exit(1);
        }
    }
}
