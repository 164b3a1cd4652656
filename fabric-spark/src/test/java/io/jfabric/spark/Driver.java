package io.jfabric.spark;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** A Spark application that runs the workload named by each line of its input, and answers with a line of figures. */
public final class Driver extends SparkListener {
    private final Map<String, Long> figures = new ConcurrentHashMap<>();

    public static void main(String[] arguments) throws Exception {
        JavaSparkContext spark = new JavaSparkContext(new SparkConf());
        try {
            Driver driver = new Driver();
            spark.sc().addSparkListener(driver);
            for (String line; (line = IO.readln()) != null; ) {
                IO.println(driver.run(spark, line.split(" ", -1)));
            }
        } finally {
            spark.stop();
        }
    }

    private String run(JavaSparkContext spark, String[] words) throws Exception {
        while (spark.sc().getExecutorIds().size() < 2) {
            Thread.sleep(50);
        }
        figures.clear();
        long start = System.nanoTime();
        figures.putAll(Workloads.run(spark, words));
        figures.put("nanos", System.nanoTime() - start);
        spark.sc().listenerBus().waitUntilEmpty();
        return figures.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
        figures.merge("fetchFailures", end.reason() instanceof FetchFailed ? 1L : 0, Long::sum);
        if (end.taskMetrics() != null) {
            var read = end.taskMetrics().shuffleReadMetrics();
            figures.merge("remoteBytes", read.remoteBytesRead(), Long::sum);
            figures.merge("bytesToDisk", read.remoteBytesReadToDisk(), Long::sum);
            figures.merge("bytes", read.totalBytesRead(), Long::sum);
            figures.merge("records", read.recordsRead(), Long::sum);
        }
    }
}
