package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.meeting.StreamSettings;
import io.jfabric.streams.ring.Inbound;
import io.jfabric.streams.ring.Patience;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's selector, and beside it the rings of the streams that have moved. After traffic on a ring, it polls for a
 * moment. It then tells the rings' writers that it sleeps, so that their next bytes wake it through TCP.
 */
final class FabricSelector extends AbstractSelector {
    /** While rings have work, the kernel is asked of the other channels this often. */
    private static final long KERNEL_PERIOD_NANOS = 20_000;

    private static final long NOW = -1;
    private static final FabricKey[] NO_KEYS = {};

    private final Selector jdk;
    private final StreamSettings settings;
    private final Set<FabricKey> keys = ConcurrentHashMap.newKeySet();
    private final SelectedKeys selected = new SelectedKeys();
    private final Queue<FabricKey> newcomers = new ConcurrentLinkedQueue<>();
    private final Object polledLock = new Object();
    private volatile FabricKey[] polled = NO_KEYS;
    private volatile boolean isAsleep;
    private volatile boolean isWoken;
    private volatile boolean isNudged;

    // These belong to the selecting thread.
    private final List<FabricKey> found = new ArrayList<>();
    private final Consumer<SelectionKey> finder = this::findJdkKey;
    private boolean isSelecting;
    private boolean mustAskKernel;
    private long askedAt;

    FabricSelector(FabricSelectorProvider provider) throws IOException {
        super(provider);
        jdk = provider.jdk.openSelector();
        settings = provider.settings;
    }

    @Override
    protected SelectionKey register(AbstractSelectableChannel channel, int operations, @Nullable Object attachment) {
        checkOpen();
        FabricKey key = new FabricKey(this, channel, operations);
        if (key.jdkChannel().keyFor(jdk) != null) {
            throw new CancelledKeyException(); // as the JDK says, until a selection has removed the last key
        }
        key.attach(attachment);
        keys.add(key);
        if (channel instanceof FabricChannel own) {
            own.add(key);
            key.registerWith(jdk); // at once, since the JDK closes a registered channel in another way
            own.stream.use(settings);
            if (own.stream.inbound() != null) {
                poll(key);
            }
        }
        newcomers.add(key);
        if (!isOpen()) {
            key.cancel();
            throw new ClosedSelectorException();
        }
        return key;
    }

    /** Adds a key to those whose rings are looked at. */
    void poll(FabricKey key) {
        synchronized (polledLock) {
            if (!key.isPolled) {
                FabricKey[] more = Arrays.copyOf(polled, polled.length + 1);
                more[polled.length] = key;
                polled = more;
                key.isPolled = true;
            }
        }
    }

    private void dropPolledKeysWithoutRings() {
        synchronized (polledLock) {
            for (FabricKey key : polled) {
                key.isPolled = false; // before the look, so that rings which come now put the key back
                if (key.isValid() && requireNonNull(key.stream()).inbound() != null) {
                    key.isPolled = true;
                }
            }
            polled = Arrays.stream(polled).filter(key -> key.isPolled).toArray(FabricKey[]::new);
        }
    }

    /** Has a selection that sleeps look at its rings again, without ending it. */
    void nudge() {
        if (isAsleep) {
            isNudged = true;
            jdk.wakeup();
        }
    }

    void forget(FabricKey key) {
        deregister(key);
    }

    @Override
    public Selector wakeup() {
        isWoken = true;
        nudge();
        return this;
    }

    @Override
    public int selectNow() throws IOException {
        return run(null, NOW);
    }

    @Override
    public int select() throws IOException {
        return run(null, 0);
    }

    @Override
    public int select(long millis) throws IOException {
        return run(null, checkTimeout(millis));
    }

    @Override
    public int selectNow(Consumer<SelectionKey> action) throws IOException {
        return run(requireNonNull(action), NOW);
    }

    @Override
    public int select(Consumer<SelectionKey> action, long millis) throws IOException {
        return run(requireNonNull(action), checkTimeout(millis));
    }

    private static long checkTimeout(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("Negative timeout");
        }
        return millis;
    }

    private synchronized int run(@Nullable Consumer<SelectionKey> action, long millis) throws IOException {
        checkOpen();
        if (isSelecting) {
            throw new IllegalStateException("select in progress");
        }
        isSelecting = true;
        try {
            synchronized (selected) {
                takeChanges();
                find(millis);
                if (isWoken) {
                    isWoken = false;
                }
                takeChanges();
                return report(action);
            }
        } finally {
            for (int i = 0; i < found.size(); i++) {
                found.get(i).found = 0;
            }
            found.clear();
            isSelecting = false;
        }
    }

    private void takeChanges() throws IOException {
        Set<SelectionKey> cancelled = cancelledKeys();
        List<SelectionKey> gone = List.of();
        synchronized (cancelled) {
            if (!cancelled.isEmpty()) {
                gone = List.copyOf(cancelled);
                cancelled.clear();
            }
        }
        for (int i = 0; i < gone.size(); i++) {
            remove((FabricKey) gone.get(i));
        }
        for (FabricKey key; (key = newcomers.poll()) != null; ) {
            if (key.isValid() && key.stream() == null) {
                key.registerWith(jdk);
            }
            mustAskKernel = true;
        }
        if (!gone.isEmpty()) {
            askKernel(); // which closes the descriptors of closed channels
        }
    }

    private void remove(FabricKey key) {
        keys.remove(key);
        selected.remove(key);
        deregister(key);
        key.cancelJdkKey();
        if (key.channel() instanceof FabricChannel own) {
            own.remove(key);
        }
    }

    private void find(long millis) throws IOException {
        long start = polled.length == 0 && millis <= 0 ? 0 : System.nanoTime();
        if (polled.length > 0) {
            lookAtRings(false);
            long now = millis == NOW ? start : spin(start, millis);
            if (!found.isEmpty() && !mustAskKernel && now - askedAt < KERNEL_PERIOD_NANOS) {
                return;
            }
        }
        long left = millis;
        for (int spurious = 0; found.isEmpty() && left != NOW && spurious < 2 && !mustReturn(); ) {
            isAsleep = true;
            try {
                lookAtRings(true);
                if (isWoken || !found.isEmpty()) {
                    break;
                }
                jdk.select(finder, left);
            } catch (ClosedSelectorException closedMeanwhile) {
                return;
            } finally {
                isAsleep = false;
            }
            if (!found.isEmpty() || mustReturn()) {
                lookAtRings(false);
                return;
            }
            spurious = isNudged ? 0 : spurious + 1;
            isNudged = false;
            if (millis > 0 && (left = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)) <= 0) {
                return;
            }
            takeChanges();
        }
        askKernel();
    }

    private boolean mustReturn() {
        return isWoken || Thread.currentThread().isInterrupted();
    }

    /** Polls for as long as an answer through shared memory is likely, and returns the time. */
    private long spin(long start, long millis) throws IOException {
        long longest = millis == 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
        long now = start;
        while (found.isEmpty() && !mustReturn() && now - start < longest && isActiveAt(now)) {
            if (mustAskKernel || now - askedAt >= KERNEL_PERIOD_NANOS) {
                askKernel();
            } else if (!Patience.pause(now - start)) {
                break;
            }
            lookAtRings(false);
            now = found.isEmpty() ? System.nanoTime() : now;
        }
        return now;
    }

    private boolean isActiveAt(long now) {
        for (FabricKey key : polled) {
            if (requireNonNull(key.stream()).isActiveAt(now)) {
                return true;
            }
        }
        return false;
    }

    private void lookAtRings(boolean sleeps) {
        boolean hasLeftovers = false;
        for (FabricKey key : polled) {
            Inbound ring = key.watchedRing();
            try {
                if (ring == null) {
                    hasLeftovers |=
                            !key.isValid() || requireNonNull(key.stream()).inbound() == null;
                } else if (sleeps ? ring.sleep() == 0 : ring.ready(0) > 0) {
                    find(key, SelectionKey.OP_READ);
                } else {
                    mustAskKernel |= ring.isAnnounced();
                }
            } catch (IllegalStateException hasJustBeenFreed) {
                hasLeftovers = true;
            }
        }
        if (hasLeftovers) {
            dropPolledKeysWithoutRings();
        }
    }

    private void askKernel() throws IOException {
        jdk.selectNow(finder);
        mustAskKernel = false;
        askedAt = polled.length == 0 ? 0 : System.nanoTime();
    }

    private void findJdkKey(SelectionKey key) {
        try {
            find((FabricKey) key.attachment(), key.readyOps());
        } catch (CancelledKeyException justNow) {
            // so it is not reported
        }
    }

    private void find(FabricKey key, int operations) {
        if (key.found == 0) {
            found.add(key);
        }
        key.found |= operations;
    }

    private int report(@Nullable Consumer<SelectionKey> action) {
        int updated = 0;
        for (int i = 0; i < found.size(); i++) {
            FabricKey key = found.get(i);
            if (!key.isValid()) {
                continue;
            }
            int before = action != null || selected.select(key) ? 0 : key.ready;
            key.ready = before | key.found;
            updated += (before | key.found) == before ? 0 : 1;
            if (action != null) {
                action.accept(key);
                checkOpen();
            }
        }
        return updated;
    }

    private void checkOpen() {
        if (!isOpen()) {
            throw new ClosedSelectorException();
        }
    }

    @Override
    public Set<SelectionKey> keys() {
        checkOpen();
        return Collections.unmodifiableSet(keys);
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
        checkOpen();
        return selected;
    }

    @Override
    protected void implCloseSelector() throws IOException {
        wakeup();
        synchronized (this) {
            keys.forEach(this::remove);
            jdk.close();
        }
    }
}
