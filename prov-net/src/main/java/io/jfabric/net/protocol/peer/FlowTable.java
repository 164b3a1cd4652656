package io.jfabric.net.protocol.peer;

import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's flows, by id. An id is a place in the table and a count of its uses, so that a late reply finds
 * nothing.
 */
public final class FlowTable {
    static final int NONE = -1;

    private static final int INDEX_BITS = 24;
    private static final int INDEX_MASK = (1 << INDEX_BITS) - 1;
    private static final int GENERATIONS = 127;

    /** The flows of one class, which are reused. */
    public final class Pool<F extends Flow> {

        private final Function<Pool<F>, F> maker;
        private final boolean served;

        private final LinkedQueue<Flow> unused = new LinkedQueue<>();

        /** Makes a pool, of flows that the peer starts if they are {@code served}. */
        public Pool(Function<Pool<F>, F> maker, boolean served) {

            this.maker = maker;
            this.served = served;
        }

        /** Opens a flow under a new id. */
        @SuppressWarnings("unchecked") // only its own flows come back
        public F open(Channel channel) {
            F flow = unused.isEmpty() ? add(maker.apply(this)) : (F) unused.remove();
            generations[flow.index] = (byte) (generations[flow.index] % GENERATIONS + 1);
            flow.open(channel, generations[flow.index] << INDEX_BITS | flow.index);
            channel.servedFlows += served ? 1 : 0;
            link(channel, flow);
            return flow;
        }

        /** Takes back a flow, whose id then names nothing. */
        public void release(Flow flow) {
            unlink(flow.channel(), flow);
            flow.channel().servedFlows -= served ? 1 : 0;
            flow.id = 0;
            unused.push(flow);
        }
    }

    private final List<Flow> all = new ArrayList<>();
    private byte[] generations = new byte[16];

    private <F extends Flow> F add(F flow) {
        flow.index = all.size();
        if (flow.index == generations.length) {
            generations = Arrays.copyOf(generations, 2 * flow.index);
        }
        all.add(flow);
        return flow;
    }

    private void link(Channel channel, Flow flow) {
        flow.older = channel.newestFlow;
        flow.newer = NONE;
        if (flow.older != NONE) {
            get(flow.older).newer = flow.index;
        }
        channel.newestFlow = flow.index;
    }

    private void unlink(Channel channel, Flow flow) {
        if (flow.older != NONE) {
            get(flow.older).newer = flow.newer;
        }
        if (flow.newer == NONE) {
            channel.newestFlow = flow.older;
        } else {
            get(flow.newer).older = flow.older;
        }
    }

    /** Returns the flow at a place. */
    public Flow get(int index) {
        return all.get(index);
    }

    /** Returns a channel's flow that still awaits something, or {@code null}. */
    @Nullable
    public Flow find(Channel channel, int id) {
        Flow flow = id != 0 && (id & INDEX_MASK) < all.size() ? all.get(id & INDEX_MASK) : null;
        return flow != null && flow.id == id && flow.channel() == channel && !flow.isOver() ? flow : null;
    }

    /** Returns the flow that has {@linkplain Flow#own taken} an operation, or {@code null}. */
    @Nullable
    Flow findOwner(Operation operation) {
        return operation.stage == 0 ? null : get(operation.stage - 1);
    }

    /** Returns a channel's flows, oldest first. It looks at no others. */
    List<Flow> of(Channel channel) {
        List<Flow> flows = new ArrayList<>();
        for (int index = channel.newestFlow; index != NONE; index = get(index).older) {
            flows.add(get(index));
        }
        return flows.reversed();
    }
}
