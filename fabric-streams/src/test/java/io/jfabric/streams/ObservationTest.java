package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.management.StreamStatus;
import io.jfabric.management.StreamsMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What JMX and the flight recorder say of a stream's path. */
class ObservationTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static StreamsMXBean bean() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName any = new ObjectName("io.jfabric:type=Streams,*");
        while (server.queryNames(any, null).isEmpty()) {
            Thread.sleep(20);
        }
        return JMX.newMXBeanProxy(
                server, server.queryNames(any, null).iterator().next(), StreamsMXBean.class);
    }

    private static StreamStatus statusOf(StreamSocket stream) throws Exception {
        return bean().streams(Integer.MAX_VALUE).stream()
                .filter(status -> status.local()
                                .endsWith(":" + stream.localAddress().getPort())
                        && status.remote().endsWith(":" + stream.remoteAddress().getPort()))
                .findAny()
                .orElseThrow();
    }

    @Test
    void aStreamToAnOrdinarySocketSaysWhyItStaysOnTcp() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 2, ANY_PORT.getAddress());
                StreamSocket client =
                        StreamSocket.connect((InetSocketAddress) server.getLocalSocketAddress(), Duration.ZERO);
                Socket served = server.accept()) {
            assertThat(statusOf(client).reason()).startsWith("it has not been busy");
            long written = 0;
            for (; !client.pathReason().contains("ordinary socket"); written += 1 << 14) {
                client.outputStream().write(new byte[1 << 14]);
                served.getInputStream().skipNBytes(1 << 14);
            }
            StreamStatus status = statusOf(client);
            assertThat(status.reason()).contains("ordinary socket");
            assertThat(status).extracting("path", "bytesWritten", "bytesRead").containsExactly("tcp", written, 0L);

            long before = bean().getClosedBeforeBusy();
            StreamSocket.connect(client.remoteAddress(), Duration.ZERO).close();
            assertThat(bean().getClosedBeforeBusy()).isEqualTo(before + 1);
        }
    }

    @Test
    void aMoveShowsInTheBeanAndInARecording(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("streams.jfr");
        try (Recording recording = new Recording();
                ServerStreamSocket server = ServerStreamSocket.listen(ANY_PORT);
                StreamSocket client = StreamSocket.connect(server.localAddress(), Duration.ZERO);
                StreamSocket served = server.accept()) {
            recording.start();
            var _ = bean();
            do {
                for (int i = 0; i < 1000; i++) {
                    client.outputStream().write(new byte[1 << 14]);
                    served.inputStream().skipNBytes(1 << 14);
                }
                recording.dump(file);
            } while (RecordingFile.readAllEvents(file).stream()
                            .noneMatch(event -> event.getEventType().getName().equals("io.jfabric.StreamPath")
                                    && event.getString("path").equals("shm"))
                    || !statusOf(served).path().equals("shm"));
            assertThat(statusOf(served).bytesRead()).isEqualTo(statusOf(client).bytesWritten());
            assertThat(bean().getMovedStreams()).isPositive();
        }
    }
}
