package io.jfabric.examples.npb;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Some rows of CG's matrix, in compressed form. A row may have several entries for one column, which add up. */
final class SparseRows {
    private static final double CONDITION = 0.1;

    private final int[] starts;
    private final int[] columns;
    private final double[] values;

    /** Makes rows of a weighted sum of the outer products of random sparse vectors, with a shifted diagonal. */
    SparseRows(int order, int nonzeros, double shift, int first, int rows) {
        Lcg random = new Lcg(1);
        List<Map<Integer, Double>> vectors = new ArrayList<>();
        starts = new int[rows + 1];
        Arrays.fill(starts, 1, rows + 1, 1);
        for (int i = 0; i < order; i++) {
            Map<Integer, Double> vector = randomVector(random, order, nonzeros);
            vector.put(i, 0.5);
            vectors.add(vector);
            vector.keySet().stream()
                    .filter(row -> row >= first && row < first + rows)
                    .forEach(row -> starts[row - first + 1] += vector.size());
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        columns = new int[starts[rows]];
        values = new double[starts[rows]];
        int[] ends = starts.clone();
        for (int i = 0; i < order; i++) {
            Map<Integer, Double> vector = vectors.get(i);
            double weight = Math.pow(CONDITION, (double) i / order);
            vector.forEach((row, factor) -> {
                if (row >= first && row < first + rows) {
                    vector.forEach((column, value) -> set(ends[row - first]++, column, weight * factor * value));
                }
            });
        }
        for (int row = 0; row < rows; row++) {
            set(ends[row], first + row, CONDITION - shift);
        }
    }

    private static Map<Integer, Double> randomVector(Lcg random, int order, int nonzeros) {
        int powerOfTwo = Integer.highestOneBit(2 * order - 1);
        Map<Integer, Double> vector = new TreeMap<>();
        while (vector.size() < nonzeros) {
            double value = random.next();
            int place = (int) (powerOfTwo * random.next());
            if (place < order) {
                vector.putIfAbsent(place, value);
            }
        }
        return vector;
    }

    private void set(int entry, int column, double value) {
        columns[entry] = column;
        values[entry] = value;
    }

    /** Multiplies these rows by a whole vector. */
    void multiply(double[] vector, double[] product) {
        for (int row = 0; row < product.length; row++) {
            double sum = 0;
            for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
                sum += values[entry] * vector[columns[entry]];
            }
            product[row] = sum;
        }
    }
}
