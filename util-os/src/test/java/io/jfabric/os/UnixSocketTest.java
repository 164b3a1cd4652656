package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class UnixSocketTest {
    private final String name = "@jfabric-test/" + UUID.randomUUID();

    @Test
    void aMessageAndItsFileOutliveASenderThatLeftBeforeTheAccept() {
        try (UnixSocket listener = UnixSocket.listen(name)) {
            assertThat(listener.accept()).isNull();
            try (UnixSocket client = UnixSocket.connect(name);
                    Descriptor file = SharedMemory.create("test", 4096);
                    Mapping mapping = Mapping.shared(file, 4096)) {
                mapping.segment().set(JAVA_LONG, 8, 42);
                assertThat(client.send(new byte[] {1, 2, 3}, file)).isTrue();
            }
            try (UnixSocket server = listener.accept()) {
                assertThat(server.peer().pid())
                        .isEqualTo(ProcessHandle.current().pid());
                assertThat(server.peer().userId()).isEqualTo(Linux.userId());
                UnixSocket.Received received = server.receive(16);
                assertThat(received.bytes().remaining()).isEqualTo(3);
                try (Descriptor file = received.file();
                        Mapping mapping = Mapping.shared(file, SharedMemory.sealedSize(file))) {
                    assertThat(mapping.segment().get(JAVA_LONG, 8)).isEqualTo(42);
                }
                assertThat(server.receive(16).isHangUp()).isTrue();
            }
        }
    }

    @Test
    void aNameHasOneOwnerUntilItCloses() {
        try (UnixSocket _ = UnixSocket.listen(name)) {
            assertThat(catchThrowableOfType(OsException.class, () -> UnixSocket.listen(name))
                            .errno())
                    .isEqualTo(OsException.EADDRINUSE);
        }
        assertThat(catchThrowableOfType(OsException.class, () -> UnixSocket.connect(name))
                        .errno())
                .isEqualTo(OsException.ECONNREFUSED);
    }

    @Test
    void thePollerReportsAReadySocketAndCanBeWoken() {
        try (UnixSocket listener = UnixSocket.listen(name);
                Poller poller = new Poller()) {
            List<Long> ready = new ArrayList<>();
            poller.add(listener.descriptor(), 1L << 40);
            poller.wake();
            poller.await(-1, ready::add);
            assertThat(ready).isEmpty();
            UnixSocket.connect(name).close();
            poller.await(-1, ready::add);
            assertThat(ready).containsExactly(1L << 40);
        }
    }

    @Test
    void aMessageThatWasPeekedAtIsSkippedAlthoughItsSenderHasLeftWithOursUnread() {
        String name = "@jfabric-test-" + Linux.randomLong();
        try (UnixSocket listening = UnixSocket.listen(name)) {
            UnixSocket caller = UnixSocket.connect(name);
            try (UnixSocket called = listening.accept()) {
                assertThat(caller.send(new byte[] {1, 1}, null) && caller.send(new byte[] {2}, null))
                        .isTrue();
                assertThat(called.peek(8).bytes().get()).isOne();
                assertThat(called.send(new byte[] {3}, null)).isTrue();
                caller.close();
                called.skip();
                assertThat(called.receive(8).bytes().get()).isEqualTo((byte) 2);
            }
        }
    }
}
