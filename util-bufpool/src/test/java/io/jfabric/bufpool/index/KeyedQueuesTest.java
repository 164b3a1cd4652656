package io.jfabric.bufpool.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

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
}
