package io.jfabric.conformance;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;

/**
 * What {@code fi_atomic(3)} says each operator does, in exact arithmetic. An element is the low bits of a {@code long}.
 */
final class AtomicModel {
    private AtomicModel() {}

    static boolean isFloating(Datatype type) {
        return type == Datatype.FLOAT || type == Datatype.DOUBLE;
    }

    /** Returns values that tell signed from unsigned and narrow from wide. */
    static long[] samples(Datatype type) {
        int bits = Byte.SIZE * type.byteSize();
        return isFloating(type)
                ? java.util.stream.DoubleStream.of(0, -1.5, 2.25, 1e10)
                        .mapToLong(value -> ofReal(type, value))
                        .toArray()
                : new long[] {0, 3, 1L << (bits - 1), -2L >>> (Long.SIZE - bits)};
    }

    static long result(Datatype type, AtomicOperator operator, long target, long operand, long compare) {
        int order = order(type, compare, target);
        boolean targetTrue = order(type, target, 0) != 0;
        boolean operandTrue = order(type, operand, 0) != 0;
        long one = isFloating(type) ? ofReal(type, 1) : 1;
        return switch (operator) {
            case MIN -> order(type, operand, target) < 0 ? operand : target;
            case MAX -> order(type, operand, target) > 0 ? operand : target;
            case SUM -> compute(type, target, operand, Double::sum, BigInteger::add);
            case DIFFERENCE -> compute(type, target, operand, (a, b) -> a - b, BigInteger::subtract);
            case PRODUCT -> compute(type, target, operand, (a, b) -> a * b, BigInteger::multiply);
            case LOGICAL_OR -> targetTrue || operandTrue ? one : 0;
            case LOGICAL_AND -> targetTrue && operandTrue ? one : 0;
            case LOGICAL_XOR -> targetTrue != operandTrue ? one : 0;
            case BITWISE_OR -> target | operand;
            case BITWISE_AND -> target & operand;
            case BITWISE_XOR -> target ^ operand;
            case READ -> target;
            case WRITE -> operand;
            case SWAP_IF_EQUAL -> order == 0 ? operand : target;
            case SWAP_IF_NOT_EQUAL -> order != 0 ? operand : target;
            case SWAP_IF_LESS_OR_EQUAL -> order <= 0 ? operand : target;
            case SWAP_IF_LESS -> order < 0 ? operand : target;
            case SWAP_IF_GREATER_OR_EQUAL -> order >= 0 ? operand : target;
            case SWAP_IF_GREATER -> order > 0 ? operand : target;
            case SWAP_MASKED -> (operand & compare) | (target & ~compare);
        };
    }

    /** Returns elements as they lie in memory. */
    static byte[] pack(Datatype type, long... elements) {
        byte[] bytes = new byte[elements.length * type.byteSize()];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) (elements[at / type.byteSize()] >>> (Byte.SIZE * (at % type.byteSize())));
        }
        return bytes;
    }

    private static long compute(
            Datatype type,
            long a,
            long b,
            DoubleBinaryOperator real,
            java.util.function.BinaryOperator<BigInteger> whole) {
        return isFloating(type)
                ? ofReal(type, real.applyAsDouble(real(type, a), real(type, b)))
                : whole.apply(whole(type, a), whole(type, b)).longValue();
    }

    private static int order(Datatype type, long a, long b) {
        return isFloating(type)
                ? (int) Math.signum(real(type, a) - real(type, b))
                : whole(type, a).compareTo(whole(type, b));
    }

    private static BigInteger whole(Datatype type, long bits) {
        byte[] bigEndian = Arrays.copyOfRange(
                ByteBuffer.allocate(Long.BYTES).putLong(bits).array(), Long.BYTES - type.byteSize(), Long.BYTES);
        return type.name().startsWith("U") ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
    }

    private static double real(Datatype type, long bits) {
        return type == Datatype.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private static long ofReal(Datatype type, double value) {
        return type == Datatype.FLOAT ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }
}
