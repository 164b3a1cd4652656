package io.jfabric.net.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/** The sockets and the domain's thread of one process in a {@link SimulatedWorld}. */
final class SimulatedProcess implements TcpNetwork {
    final SimulatedWorld world;
    final InetAddress host;
    long stoppedUntil;
    long lacksDescriptorsUntil;
    private final Map<ByteSocket, Runnable> readers = new HashMap<>();
    private boolean dead;

    /** What a dead process has slept, while its objects are being closed. */
    private long afterlife;

    SimulatedProcess(SimulatedWorld world, InetAddress host) {
        this.host = host;
        this.world = world;
    }

    void kill() {
        dead = true;
        List.copyOf(world.open).stream().filter(socket -> socket.owner == this).forEach(SimulatedSocket::close);
    }

    void checkDescriptors(String call) {
        if (dead || world.now < lacksDescriptorsUntil) {
            throw new OsException(call, OsException.EMFILE);
        }
    }

    @Override
    public long nanoTime() {
        return world.now + afterlife;
    }

    @Override
    public void after(Duration pause, Runnable action) {
        world.after(pause.toNanos(), () -> {
            if (world.now < stoppedUntil) {
                after(Duration.ofNanos(stoppedUntil - world.now), action);
            } else if (!dead) {
                action.run();
            }
        });
    }

    @Override
    public Runnable timer(Duration pause, Runnable action) {
        AtomicBoolean scheduled = new AtomicBoolean();
        return () -> {
            if (!scheduled.getAndSet(true)) {
                after(pause, () -> {
                    scheduled.set(false);
                    action.run();
                });
            }
        };
    }

    @Override
    public void sleep(long nanos) {
        if (dead) {
            afterlife += 100 * SimulatedWorld.SECOND;
        } else {
            world.advance(nanos);
            world.meanwhile.run();
        }
    }

    @Override
    public ByteSocket.Inet open(InetAddress family) {
        checkDescriptors("socket");
        return new SimulatedSocket(this);
    }

    @Override
    public void watch(ByteSocket socket, Runnable reader) {
        readers.put(socket, reader);
        notifyOf((SimulatedSocket) socket);
    }

    @Override
    public void forget(ByteSocket socket) {
        readers.remove(socket);
    }

    /** Runs a socket's reader for as long as it is ready. */
    void notifyOf(SimulatedSocket socket) {
        if (readers.containsKey(socket) && socket.isReady()) {
            after(Duration.ofNanos(world.random.nextLong(SimulatedWorld.MILLI)), () -> {
                readers.getOrDefault(socket, () -> {}).run();
                notifyOf(socket);
            });
        }
    }

    @Override
    public SocketSet newSet() {
        Map<ByteSocket, Long> keys = new LinkedHashMap<>();
        return new SocketSet() {
            @Override
            public void add(ByteSocket socket, long key) {
                assertThat(keys.put(socket, key)).isNull();
            }

            @Override
            public void rename(ByteSocket socket, long key) {
                assertThat(keys.put(socket, key)).isNotNull();
            }

            @Override
            public void remove(ByteSocket socket) {
                keys.remove(socket);
            }

            @Override
            public void poll(LongConsumer ready) {
                keys.forEach((socket, key) -> {
                    if (((SimulatedSocket) socket).isReady()) {
                        ready.accept(key);
                    }
                });
            }

            @Override
            public boolean isAnyReady() {
                return keys.keySet().stream().anyMatch(socket -> ((SimulatedSocket) socket).isReady());
            }

            @Override
            public List<Integer> wakeDescriptors() {
                return List.of();
            }

            @Override
            public void close() {
                assertThat(keys).isEmpty();
            }
        };
    }
}
