package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The reductions that MPI has not, or whose results it leaves open. */
class ReductionsTest {
    @ParameterizedTest
    @CsvSource({"BFLOAT16, 1", "BFLOAT16, 70001", "FLOAT16, 1", "FLOAT16, 70001"})
    void halvesAreAveragedThoughTheirSumIsBeyondFloat16(Datatype type, int count) {
        try (Ranks ranks = new Ranks(4, Ranks.SHM)) {
            ranks.run(job -> {
                short[] halves = new short[count];
                float own = 8192f * (job.rank() + 1);
                Arrays.fill(halves, type == Datatype.FLOAT16 ? Float.floatToFloat16(own) : Bfloat16.fromFloat(own));
                job.world().allreduce(Values.of(Memory.wrap(halves), type), Reduction.AVERAGE);
                assertThat(halves)
                        .containsOnly(
                                type == Datatype.FLOAT16 ? Float.floatToFloat16(20_480) : Bfloat16.fromFloat(20_480));
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 3f80", "1.00390625, 3f80", "1.01171875, 3f82", "1.004, 3f81", "-3.4e38, ff80", "NaN, 7fc0"})
    void aBfloat16IsTheNearestAndOfTwoTheEvenOne(float value, String bits) {
        assertThat(HexFormat.of().toHexDigits(Bfloat16.fromFloat(value))).isEqualTo(bits);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anExtremeWithItsLocationTakesNaNAsThePlainOneDoes(int holder) {
        try (Ranks ranks = new Ranks(3, Ranks.SHM)) {
            ranks.run(job -> {
                double own = job.rank() == holder ? Double.NaN : job.rank();
                assertThat(job.world().allreduce(own, Reduction.MIN)).isNaN();
                for (Reducer reducer : List.of(Reducer.MIN_WITH_LOCATION, Reducer.MAX_WITH_LOCATION)) {
                    double[] pair = {own, job.rank()};
                    job.world().allreduce(Values.of(pair), reducer);
                    assertThat(pair).containsExactly(Double.NaN, holder);
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"5, false", "5, true", "100003, false", "100003, true"})
    void aReduceScatterMayLeaveItsResultInTheFirstBlockOrInItsOwn(int block, boolean inOwn) {
        try (Ranks ranks = new Ranks(3, Ranks.SHM)) {
            ranks.run(job -> {
                double[] data = IntStream.range(0, 3 * block)
                        .mapToDouble(i -> (job.rank() + 1.0) * i)
                        .toArray();
                int at = inOwn ? job.rank() * block : 0;
                job.world().reduceScatter(Values.of(data), Values.of(data).slice(at, block), Reduction.AVERAGE);
                assertThat(Arrays.copyOfRange(data, at, at + block))
                        .isEqualTo(IntStream.range(0, block)
                                .mapToDouble(i -> 2.0 * (job.rank() * block + i))
                                .toArray());
            });
        }
    }

    /** A record's first element keeps the lowest rank's, and its last a digit of each rank in their order. */
    @ParameterizedTest
    @CsvSource({"2, 3, 30011", "5, 3, 30011", "7, 3, 1", "8, 3, 30011", "4, 20001, 1", "6, 20001, 5"})
    void aFunctionGetsWholeRecordsInTheOrderOfTheRanks(int size, int width, int records) {
        Reducer append = Reducer.of(Datatype.INT64, width, (_, earlier, later, count) -> {
            for (long last = width - 1L; last < count; last += width) {
                long digits =
                        Long.parseLong(earlier.getAtIndex(JAVA_LONG, last) + "" + later.getAtIndex(JAVA_LONG, last));
                earlier.setAtIndex(JAVA_LONG, last, digits);
            }
        });
        long all = Long.parseLong("12345678".substring(0, size));
        try (Ranks ranks = new Ranks(size, Ranks.SHM)) {
            ranks.run(job -> {
                long[] data = new long[width * records];
                Arrays.fill(data, job.rank() + 1);
                job.world().allreduce(Values.of(data), append);
                assertThat(IntStream.range(0, data.length).filter(i -> data[i] != (i % width == width - 1 ? all : 1)))
                        .isEmpty();
            });
        }
    }
}
