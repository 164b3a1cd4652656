package io.jfabric.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.tools.attach.VirtualMachine;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.management.StreamStatus;
import io.jfabric.management.StreamsMXBean;
import io.jfabric.streams.ServerStreamSocket;
import io.jfabric.streams.StreamPath;
import io.jfabric.streams.StreamSocket;
import java.io.DataInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent in programs that do not suit it. */
class AgentTest {
    /** Is busy with itself, until a line comes. */
    static final class Busy {
        public static void main(String[] arguments) throws Exception {
            try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    SocketChannel client = SocketChannel.open(listener.getLocalSocketAddress());
                    Socket server = listener.accept()) {
                for (int i = 0; i < 1000 || System.in.available() == 0; i++) {
                    client.write(ByteBuffer.allocate(4).putInt(0, i));
                    if (new DataInputStream(server.getInputStream()).readInt() != i) {
                        System.exit(1);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Verbose  | --enable-native-access=ALL-UNNAMED | moves to SHM",
                "verbose  | --illegal-native-access=deny       | native access is denied",
                "''       | -Djfabric.streams.spin=often       | FI_STREAMS_SPIN",
                "nio,fast | -Dnothing                          | its options are nio and verbose"
            })
    void theProgramRunsAndTheAgentSaysWhatItHasDone(String options, String flag, String said) throws Exception {
        ProcessBuilder java = Child.command(Busy.class, List.of(Child.AGENT + "=" + options));
        java.command().set(1, flag);
        try (Child child = new Child(java.redirectErrorStream(true))) {
            assertThat(child.answer()).startsWith("jfabric: ").contains(said);
            child.tell("end");
            assertThat(child.process.waitFor()).isZero();
        }
    }

    /** Writes to a port of loopback, until a line comes. */
    static final class Writer {
        public static void main(String[] arguments) throws Exception {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(IO.readln()))) {
                while (System.in.available() == 0) {
                    socket.getOutputStream().write(new byte[1 << 16]);
                    Thread.sleep(1);
                }
            }
        }
    }

    @Test
    @SuppressWarnings("BanJNDI") // the address is the child's own
    void aStreamToAnOrdinarySocketSaysSoWhileItIsOpenAndAToolsConnectionsAreLeftOut() throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Child child = new Child(Child.command(Writer.class, List.of(Child.AGENT + "=verbose"))
                        .redirectErrorStream(true))) {
            child.tell(Integer.toString(listener.getLocalPort()));
            InputStream written = listener.accept().getInputStream();
            Thread.ofPlatform()
                    .daemon()
                    .start(new FutureTask<>(() -> written.transferTo(OutputStream.nullOutputStream())));
            assertThat(child.answer()).contains("stays on TCP", "no agent");

            VirtualMachine jvm = VirtualMachine.attach(Long.toString(child.process.pid()));
            JMXServiceURL address = new JMXServiceURL(jvm.startLocalManagementAgent());
            jvm.detach();
            try (JMXConnector tool = JMXConnectorFactory.connect(address)) {
                MBeanServerConnection server = tool.getMBeanServerConnection();
                ObjectName any = new ObjectName("io.jfabric:type=Streams,*");
                while (server.queryNames(any, null).isEmpty()) {
                    Thread.sleep(20);
                }
                StreamsMXBean streams = JMX.newMXBeanProxy(
                        server, server.queryNames(any, null).iterator().next(), StreamsMXBean.class);
                assertThat(streams.streams(9))
                        .extracting(StreamStatus::remote)
                        .containsExactly("127.0.0.1:" + listener.getLocalPort());
                assertThat(streams.getClosedBeforeBusy()).isZero();
            }
        }
    }

    /** Reads until it gets a byte that is not 0, says so, and reads no more. */
    static final class Reader {
        public static void main(String[] arguments) throws Exception {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(IO.readln()))) {
                while (socket.getInputStream().read() == 0) {
                    socket.getOutputStream().write(0);
                }
                IO.println("stopped");
                IO.readln();
            }
        }
    }

    @Test
    void aPeerThatDiesWithBytesUnreadResetsTheStreamEvenIfThatHasBeenIdle() throws Exception {
        try (ServerStreamSocket listener =
                        ServerStreamSocket.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Child child = new Child(Reader.class, List.of(Child.AGENT))) {
            child.tell(Integer.toString(listener.localAddress().getPort()));
            try (StreamSocket stream = listener.accept()) {
                for (int moved = 0; moved < 100; moved += stream.path() == StreamPath.SHM ? 1 : 0) {
                    stream.outputStream().write(0);
                    assertThat(stream.inputStream().read()).isZero();
                }
                stream.outputStream().write(new byte[] {1, 2, 3});
                assertThat(child.answer()).isEqualTo("stopped");
                Thread.sleep(6500); // after which an idle stream gives its rings back
                child.process.destroyForcibly().waitFor();
                assertThatThrownBy(() -> stream.inputStream().read()).hasMessage("Connection reset");
            }
        }
    }

    /** Has jfabric of its own, a proxy, a socket factory, and a wish to reach into the JDK. */
    static final class Demanding {
        @SuppressWarnings("deprecation")
        public static void main(String[] arguments) throws Exception {
            IO.println(Object.class.getModule().isOpen("java.net", Demanding.class.getModule()));
            try (Domain domain = Domain.open(Fabric.require(Hints.rdm().provider("shm")));
                    Selector selector = Selector.open()) {
                IO.println(domain.openCompletionQueue(1)
                        .openWaitObject()
                        .channel()
                        .register(selector, SelectionKey.OP_READ)
                        .isValid());
            }
            InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            try (ServerStreamSocket listener = ServerStreamSocket.listen(any);
                    StreamSocket client = StreamSocket.connect(listener.localAddress(), Duration.ZERO);
                    StreamSocket server = listener.accept()) {
                client.outputStream().write(7);
                IO.println(
                        server.inputStream().read() + " " + client.pathReason().contains("agent"));
            }
            try (ServerSocket socks = new ServerSocket(0, 1, any.getAddress())) {
                Socket client =
                        new Socket(new java.net.Proxy(java.net.Proxy.Type.SOCKS, socks.getLocalSocketAddress()));
                Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
                    client.connect(InetSocketAddress.createUnresolved("somewhere.test", 1));
                    return null;
                }));
                IO.println("SOCKS " + socks.accept().getInputStream().read());
            }
            Socket.setSocketImplFactory(() -> null);
            IO.println("done");
        }
    }

    @Test
    void itTakesNothingFromTheProgramAndGivesItNoAccess() throws Exception {
        try (Child child = new Child(Demanding.class, List.of(Child.AGENT, "-Djfabric.streams.eager=on"))) {
            assertThat(child.process.inputReader().lines())
                    .containsExactly("false", "true", "7 true", "SOCKS 5", "done");
        }
    }
}
