package io.jfabric.core.completion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Errno;
import io.jfabric.os.SocketLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DefaultCompletionQueueTest {
    private final DefaultCompletionQueue queue =
            new DefaultCompletionQueue(2, true, new SocketLoop("jfabric-relay"), _ -> {});
    private final List<Long> seen = new ArrayList<>();

    private void add(long... contexts) {
        for (long context : contexts) {
            queue.entries().add(context, 0, 0, 0, 0, 0, null);
        }
    }

    @Test
    void itGrowsAndKeepsTheOrder() {
        add(0, 1);
        queue.poll(done -> seen.add(done.context()), 1);
        add(LongStream.range(2, 100).toArray());
        assertThat(queue.poll(done -> seen.add(done.context()), 1000)).isEqualTo(99);
        assertThat(seen).isEqualTo(LongStream.range(0, 100).boxed().toList());
    }

    @Test
    void aFailureThrowsUnlessItIsHandledAndTheRestRemain() {
        add(1);
        queue.entries().add(new ErrorEntry(2, 0, 0, 0, 0, 0, null, Optional.empty(), Errno.ETRUNC, "cut", 1));
        add(3);
        assertThatThrownBy(() -> queue.poll(done -> seen.add(done.context()), 9))
                .hasMessage("cut");
        queue.poll(done -> seen.add(done.context()), 9);
        assertThat(seen).containsExactly(1L, 3L);
    }

    @Test
    void aViewStaysValidWhileItsHandlerCausesAndPollsMoreEntries() {
        add(1);
        queue.poll(
                outer -> {
                    add(2, 3, 4);
                    queue.poll(inner -> seen.add(inner.context()), 9);
                    seen.add(outer.context());
                },
                1);
        assertThat(seen).containsExactly(2L, 3L, 4L, 1L);
    }
}
