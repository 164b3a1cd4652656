package io.jfabric.core.atomic;

import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import org.jspecify.annotations.Nullable;

/** The operators, on elements held in the low bits of a {@code long}. The bits above an element mean nothing. */
public final class Arithmetic {
    private static final Datatype[] TYPES = Datatype.values();
    private static final AtomicOperator[] OPERATORS = AtomicOperator.values();

    /** What {@link #order} says if either is not a number. */
    private static final int UNORDERED = 2;

    private Arithmetic() {}

    /** Returns the type with a number, or {@code null}. */
    public static @Nullable Datatype type(int number) {
        return number >= 0 && number < TYPES.length ? TYPES[number] : null;
    }

    /** Returns the operator with a number, or {@code null}. */
    public static @Nullable AtomicOperator operator(int number) {
        return number >= 0 && number < OPERATORS.length ? OPERATORS[number] : null;
    }

    /** Tells whether a combination has a meaning. */
    public static boolean isValid(AtomicForm form, Datatype type, AtomicOperator operator) {
        return !isHalf(type)
                && switch (operator) {
                    case READ -> form == AtomicForm.FETCH;
                    case BITWISE_OR, BITWISE_AND, BITWISE_XOR -> form != AtomicForm.COMPARE && !isFloating(type);
                    case SWAP_MASKED -> form == AtomicForm.COMPARE && !isFloating(type);
                    case SWAP_IF_EQUAL,
                            SWAP_IF_NOT_EQUAL,
                            SWAP_IF_LESS_OR_EQUAL,
                            SWAP_IF_LESS,
                            SWAP_IF_GREATER_OR_EQUAL,
                            SWAP_IF_GREATER -> form == AtomicForm.COMPARE;
                    default -> form != AtomicForm.COMPARE;
                };
    }

    /** Tells whether a type is one for which there are no atomics. */
    public static boolean isHalf(Datatype type) {
        return type == Datatype.FLOAT16 || type == Datatype.BFLOAT16;
    }

    static boolean isFloating(Datatype type) {
        return type == Datatype.FLOAT || type == Datatype.DOUBLE;
    }

    /** Returns what an element becomes. */
    static long apply(Datatype type, AtomicOperator operator, long target, long operand, long compare) {
        return switch (operator) {
            case MIN -> order(type, operand, target) == -1 ? operand : target;
            case MAX -> order(type, operand, target) == 1 ? operand : target;
            case SUM -> isFloating(type) ? bits(type, real(type, target) + real(type, operand)) : target + operand;
            case DIFFERENCE ->
                isFloating(type) ? bits(type, real(type, target) - real(type, operand)) : target - operand;
            case PRODUCT -> isFloating(type) ? bits(type, real(type, target) * real(type, operand)) : target * operand;
            case LOGICAL_OR -> truth(type, isTrue(type, target) || isTrue(type, operand));
            case LOGICAL_AND -> truth(type, isTrue(type, target) && isTrue(type, operand));
            case LOGICAL_XOR -> truth(type, isTrue(type, target) != isTrue(type, operand));
            case BITWISE_OR -> target | operand;
            case BITWISE_AND -> target & operand;
            case BITWISE_XOR -> target ^ operand;
            case READ -> target;
            case WRITE -> operand;
            case SWAP_MASKED -> (operand & compare) | (target & ~compare);
            default -> swaps(operator, order(type, compare, target)) ? operand : target;
        };
    }

    private static boolean swaps(AtomicOperator operator, int order) {
        return switch (operator) {
            case SWAP_IF_EQUAL -> order == 0;
            case SWAP_IF_NOT_EQUAL -> order != 0;
            case SWAP_IF_LESS_OR_EQUAL -> order <= 0;
            case SWAP_IF_LESS -> order < 0;
            case SWAP_IF_GREATER_OR_EQUAL -> order == 0 || order == 1;
            default -> order == 1;
        };
    }

    /** Returns -1, 0, 1 or {@link #UNORDERED}. */
    private static int order(Datatype type, long left, long right) {
        int spare = Long.SIZE - Byte.SIZE * type.byteSize();
        return switch (type) {
            case FLOAT, DOUBLE -> {
                double a = real(type, left);
                double b = real(type, right);
                yield a < b ? -1 : a > b ? 1 : a == b ? 0 : UNORDERED;
            }
            case INT8, INT16, INT32, INT64 -> Integer.signum(Long.compare(left << spare, right << spare));
            default -> Integer.signum(Long.compareUnsigned(left << spare, right << spare));
        };
    }

    private static boolean isTrue(Datatype type, long value) {
        return order(type, value, 0) != 0;
    }

    private static long truth(Datatype type, boolean value) {
        return !value ? 0 : isFloating(type) ? bits(type, 1) : 1;
    }

    /** A double has more than twice a float's digits, so a float's sum or product rounds the same by way of it. */
    private static double real(Datatype type, long bits) {
        return type == Datatype.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private static long bits(Datatype type, double value) {
        return type == Datatype.FLOAT ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }
}
