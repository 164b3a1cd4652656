package io.jfabric.bufpool.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class KeyedQueuesTest {
    @Property(seed = "1", tries = 50)
    void behavesAsAMapOfLists(@ForAll long seed, @ForAll @IntRange(min = 1, max = 300) int tags) {
        Random random = new Random(seed);
        KeyedQueues queues = new KeyedQueues();
        Map<List<Long>, List<Integer>> model = new HashMap<>();
        for (int id = 0; id < 3000; id++) {
            long tag = (long) random.nextInt(tags) << 40;
            long source = random.nextInt(3);
            List<Integer> expected = model.computeIfAbsent(List.of(tag, source), _ -> new ArrayList<>());
            if (expected.isEmpty() || random.nextInt(5) < 2) {
                queues.add(tag, source, id);
                expected.add(id);
            } else {
                queues.remove(tag, source, expected.remove(/* index */ random.nextInt(expected.size())));
            }
            List<Integer> found = new ArrayList<>();
            int first = queues.first(tag, source);
            for (int at = first; at != KeyedQueues.NONE; at = queues.after(at, first)) {
                found.add(at);
            }
            assertThat(found).isEqualTo(expected);
        }
    }

    @Test
    void anIdMovesUpToItsPlace() {
        KeyedQueues queues = new KeyedQueues();
        for (int id : new int[] {4, 6, 1, 5, 9, 0}) {
            queues.add(7, 0, id);
            queues.moveUp(7, 0, id, other -> other > id);
        }
        int first = queues.first(7, 0);
        assertThat(IntStream.iterate(first, id -> id != KeyedQueues.NONE, id -> queues.after(id, first)))
                .containsExactly(0, 1, 4, 5, 6, 9);
    }
}
