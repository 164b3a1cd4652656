package io.jfabric.examples.npb;

import java.util.stream.IntStream;

/** The radix-2 fast Fourier transform of one length. A complex number is two {@code double}s. */
final class Fft {
    private final int length;
    private final double[] cosines;
    private final double[] sines;

    Fft(int length) {
        this.length = length;
        cosines = IntStream.range(0, length / 2)
                .mapToDouble(k -> Math.cos(2 * Math.PI * k / length))
                .toArray();
        sines = IntStream.range(0, length / 2)
                .mapToDouble(k -> Math.sin(2 * Math.PI * k / length))
                .toArray();
    }

    /**
     * Transforms the columns of some matrices in place, without scaling. Each has this length's number of rows, of {@code width} numbers.
     *
     * @param sign that of the exponent
     */
    void transform(double[] data, int matrices, int width, int sign) {
        int row = 2 * width;
        for (int start = 0; start < matrices * length * row; start += length * row) {
            reverseBits(data, start, row);
            for (int half = 1; half < length; half *= 2) {
                for (int group = 0; group < length; group += 2 * half) {
                    for (int k = 0, turn = length / (2 * half); k < half; k++) {
                        butterflies(
                                data,
                                start + (group + k) * row,
                                half * row,
                                row,
                                cosines[k * turn],
                                sign * sines[k * turn]);
                    }
                }
            }
        }
    }

    private void reverseBits(double[] data, int start, int row) {
        for (int i = 0; i < length; i++) {
            int mirror = Integer.reverse(i) >>> (Integer.numberOfLeadingZeros(length) + 1);
            for (int j = 0; i < mirror && j < row; j++) {
                double kept = data[start + i * row + j];
                data[start + i * row + j] = data[start + mirror * row + j];
                data[start + mirror * row + j] = kept;
            }
        }
    }

    private static void butterflies(double[] data, int start, int distance, int row, double cosine, double sine) {
        for (int a = start, b = start + distance; a < start + row; a += 2, b += 2) {
            double real = cosine * data[b] - sine * data[b + 1];
            double imaginary = cosine * data[b + 1] + sine * data[b];
            data[b] = data[a] - real;
            data[b + 1] = data[a + 1] - imaginary;
            data[a] += real;
            data[a + 1] += imaginary;
        }
    }
}
