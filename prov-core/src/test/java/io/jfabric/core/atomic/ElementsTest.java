package io.jfabric.core.atomic;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ElementsTest {
    private final MemorySegment word = Arena.ofAuto().allocate(JAVA_LONG);

    private float apply(AtomicOperator operator, float target, float operand, float compare) {
        word.set(JAVA_FLOAT, 4, target);
        Elements.update(
                word, 4, Datatype.FLOAT, operator, Float.floatToRawIntBits(operand), Float.floatToRawIntBits(compare));
        return word.get(JAVA_FLOAT, 4);
    }

    @Property(seed = "1", tries = 500)
    void floatsRoundAsJavasDo(@ForAll int targetBits, @ForAll int operandBits) {
        float a = Float.intBitsToFloat(targetBits);
        float b = Float.intBitsToFloat(operandBits);
        assertThat(List.of(
                        apply(AtomicOperator.SUM, a, b, 0),
                        apply(AtomicOperator.PRODUCT, a, b, 0),
                        apply(AtomicOperator.MIN, a, b, 0)))
                .containsExactly(a + b, a * b, b < a ? b : a);
    }

    @Test
    void comparisonsAreThoseOfNumbersAndNotOfBits() {
        assertThat(apply(AtomicOperator.SWAP_IF_EQUAL, 0f, 1, -0f)).isOne();
        assertThat(apply(AtomicOperator.SWAP_IF_EQUAL, Float.NaN, 1, Float.NaN)).isNaN();
        assertThat(apply(AtomicOperator.SWAP_IF_NOT_EQUAL, Float.NaN, 1, Float.NaN))
                .isOne();
        assertThat(apply(AtomicOperator.SWAP_IF_GREATER_OR_EQUAL, 2, 1, Float.NaN))
                .isEqualTo(2);
    }

    @Property(seed = "1", tries = 500)
    void aByteWrapsWithoutCarryingIntoItsNeighbours(
            @ForAll long before, @ForAll @IntRange(min = 0, max = 7) int place, @ForAll long operand) {
        word.set(JAVA_LONG, 0, before);
        byte[] expected = word.toArray(JAVA_BYTE);
        assertThat((byte) Elements.update(word, place, Datatype.INT8, AtomicOperator.SUM, operand, 0))
                .isEqualTo(expected[place]);
        expected[place] += (byte) operand;
        assertThat(word.toArray(JAVA_BYTE)).isEqualTo(expected);
    }
}
