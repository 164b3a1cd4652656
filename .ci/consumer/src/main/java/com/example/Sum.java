package com.example;

import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;

public final class Sum {
    private Sum() {}

    static void main() {
        try (Job job = Job.join()) {
            long sum = job.world().allreduce(job.rank() + 1, Reduction.SUM);
            if (job.rank() == 0) {
                IO.println("sum " + sum);
            }
        }
    }
}
