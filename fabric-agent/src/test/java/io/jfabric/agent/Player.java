package io.jfabric.agent;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** One side of many connections, on nothing but the JDK's API. It does what each line says, and prints what it has seen. */
final class Player {
    private static final int PATIENCE_MILLIS = 20_000;
    private static final int PERIOD = 4099;
    private static final byte[] PATTERN = new byte[(3 << 20) + PERIOD];
    private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(3 << 20);
    private static final Map<String, Player> ENDS = new HashMap<>();
    private static Selector selector;
    private static FileChannel file;

    private final Socket socket;
    private final SocketChannel channel;
    private InputStream in;
    private OutputStream out;
    private long written;
    private long read;

    private Player(Socket socket) throws IOException {
        this.socket = socket;
        channel = socket.getChannel();
        in = socket.getInputStream();
        out = socket.getOutputStream();
        socket.setTcpNoDelay(true); // or else the JDK's own outcomes would depend on timers
    }

    public static void main(String[] arguments) throws Exception {
        new Random(1).nextBytes(PATTERN);
        for (int i = PERIOD; i < PATTERN.length; i++) {
            PATTERN[i] = PATTERN[i - PERIOD];
        }
        Path path = Files.write(Files.createTempFile("player", ""), PATTERN);
        file = FileChannel.open(path);
        Files.delete(path);
        selector = Selector.open();
        InetAddress host = InetAddress.getLoopbackAddress();
        ServerSocket sockets = new ServerSocket(0, 5, host);
        ServerSocketChannel channels = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0));
        for (String line; (line = IO.readln()) != null; ) {
            String[] words = line.split(" ", -1);
            boolean isChannel = words[2].equals("1");
            switch (words[1]) {
                case "port" -> IO.println((isChannel ? channels.socket() : sockets).getLocalPort());
                case "accept" ->
                    IO.println(ENDS.put(
                            words[0], new Player(isChannel ? channels.accept().socket() : sockets.accept())));
                case "connect" -> {
                    Socket socket = isChannel ? SocketChannel.open().socket() : new Socket();
                    socket.connect(new InetSocketAddress(host, Integer.parseInt(words[3])));
                    IO.println(ENDS.put(words[0], new Player(socket)));
                }
                default ->
                    IO.println(
                            ENDS.get(words[0]).play(words[1], Integer.parseInt(words[2]), Integer.parseInt(words[3])));
            }
        }
    }

    /** The style's last bit chooses a virtual thread, and the rest a way to call. */
    private String play(String step, int count, int style) throws Exception {
        FutureTask<String> task = new FutureTask<>(
                () -> attempt(() -> take(step, count, style >> 1)) + (Thread.interrupted() ? " interrupted" : ""));
        if ((style & 1) == 1) {
            Thread.startVirtualThread(task);
        } else {
            task.run();
        }
        String seen = task.get();
        if (socket.isClosed()) {
            selector.selectNow();
        }
        return seen + (socket.isClosed() ? " closed" : "");
    }

    private static String attempt(Callable<Object> call) throws Exception {
        try {
            return String.valueOf(call.call());
        } catch (IOException e) {
            return e.toString();
        }
    }

    private Object take(String step, int count, int style) throws Exception {
        switch (step) {
            case "write" -> write(count, style);
            case "read" -> {
                return readFully(count, style);
            }
            case "probe" -> {
                return read(100, style, count > 0 ? PATIENCE_MILLIS : 0);
            }
            case "empty" -> {
                return channel == null
                        ? in.read(new byte[1], 1, 0)
                        : channel.read(ByteBuffer.allocate(0)) + " " + channel.write(ByteBuffer.allocate(0));
            }
            case "available" -> {
                for (long end = System.nanoTime() + PATIENCE_MILLIS * 1_000_000L;
                        in.available() < count && System.nanoTime() < end; ) {
                    LockSupport.parkNanos(1000);
                }
                return in.available();
            }
            case "select" -> {
                return select(count > 0, style);
            }
            case "ping", "pong" -> {
                for (int i = 0; i < 2 * count; i++) {
                    if ((i % 2 == 0) == step.equals("ping")) {
                        write(1 + i, style);
                    } else {
                        readFully(1 + i, style);
                    }
                }
            }
            case "interrupt" -> {
                configure(true);
                socket.setSoTimeout(count > 0 ? PATIENCE_MILLIS : 50);
                Thread.currentThread().interrupt();
                return channel == null ? check(in.read()) : channel.read(ByteBuffer.allocate(1));
            }
            case "closeUnderRead" -> {
                configure(true);
                socket.setSoTimeout(0);
                FutureTask<String> reader = new FutureTask<>(() -> attempt(in::read));
                (style % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(reader);
                Thread.sleep(1);
                socket.close();
                return reader.get().matches(".*(Close|closed).*"); // in which words depends on when the read began
            }
            case "writeUntilFailure" -> {
                for (int i = 0; i < PATIENCE_MILLIS; i++) {
                    if (attempt(() -> take("write", 10, 0)).contains("Exception")) {
                        return "failed";
                    }
                    Thread.sleep(1);
                }
            }
            case "options" -> {
                socket.setTcpNoDelay(false);
                String seen = socket.getTcpNoDelay() + " " + socket.getOption(StandardSocketOptions.TCP_NODELAY);
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
                return List.of(
                        seen,
                        socket.getTcpNoDelay(),
                        socket.getSoLinger(),
                        socket.getKeepAlive(),
                        socket.isInputShutdown(),
                        socket.isOutputShutdown());
            }
            case "linger" -> socket.setSoLinger(true, count);
            case "shutdownInput" -> socket.shutdownInput();
            case "shutdownOutput" -> socket.shutdownOutput();
            case "close" -> close(style % 2 == 0);
            case "pause" -> Thread.sleep(count);
            default -> throw new AssertionError(step);
        }
        return "done";
    }

    /** The JDK ends the output first if a selector has the channel. Whether an earlier read has had to register it is chance. */
    private void close(boolean isRegistered) throws IOException {
        if (channel != null && channel.isOpen() && !channel.isBlocking()) {
            configure(true);
            configure(false);
            if (isRegistered) {
                channel.register(selector, 0);
            }
        }
        socket.close();
    }

    private void configure(boolean blocks) throws IOException {
        if (channel != null && channel.isOpen()) {
            SelectionKey key = channel.keyFor(selector);
            if (blocks && key != null) {
                key.cancel();
            }
            channel.configureBlocking(blocks);
            selector.selectNow();
        }
    }

    private int await(int operations, int millis) throws IOException {
        SelectionKey key = channel.register(selector, operations);
        int updated = millis == 0 ? selector.selectNow() : selector.select(millis);
        selector.selectedKeys().clear();
        key.interestOps(0);
        return updated == 0 ? 0 : key.readyOps();
    }

    private Object select(boolean waits, int style) throws IOException {
        if (channel == null) {
            return "no channel";
        }
        configure(false);
        int first = await(SelectionKey.OP_READ, waits ? PATIENCE_MILLIS : style % 2);
        selector.wakeup();
        return first + " " + await(SelectionKey.OP_READ, PATIENCE_MILLIS) + " "
                + await(SelectionKey.OP_WRITE, PATIENCE_MILLIS);
    }

    private static ByteBuffer[] split(ByteBuffer whole) {
        int cut = whole.remaining() / 3;
        return new ByteBuffer[] {
            ByteBuffer.allocate(0),
            whole.slice(whole.position(), cut),
            whole.slice(whole.position() + cut, whole.remaining() - cut)
        };
    }

    private void write(int count, int style) throws IOException {
        int from = (int) (written % PERIOD);
        boolean usesStream = channel == null || style == 0;
        configure(usesStream || style % 2 == 0);
        if (usesStream) {
            out.write(PATTERN, from, count);
        } else {
            ByteBuffer whole = style == 3
                    ? DIRECT.clear().put(PATTERN, from, count).flip()
                    : ByteBuffer.wrap(PATTERN, from, count);
            ByteBuffer[] parts = split(whole);
            for (long done = 0, last; done < count; done += last) {
                last = style >= 6
                        ? file.transferTo(from + done, count - done, channel)
                        : style >= 4 ? channel.write(parts) : channel.write(whole);
                if (last == 0) {
                    await(SelectionKey.OP_WRITE, PATIENCE_MILLIS);
                }
            }
        }
        written += count;
    }

    private Object readFully(int count, int style) throws IOException {
        for (int done = 0, last; done < count; done += last) {
            if ((last = read(count - done, style, PATIENCE_MILLIS)) <= 0) {
                return done + " and then " + last;
            }
        }
        return count;
    }

    private int read(int most, int style, int millis) throws IOException {
        ByteBuffer target = style == 3 && channel != null
                ? DIRECT.clear().limit(most)
                : ByteBuffer.allocate(Math.min(most, 1 << (10 + style)));
        boolean usesStream = channel == null || style == 0;
        configure(usesStream || (style % 2 == 0 && millis > 0));
        int count;
        if (usesStream) {
            socket.setSoTimeout(Math.max(1, millis));
            count = in.read(target.array());
        } else {
            do {
                count = (int) (style >= 4 ? channel.read(split(target)) : channel.read(target));
            } while (count == 0 && millis > 0 && await(SelectionKey.OP_READ, millis) != 0);
        }
        if (count > 0 && target.slice(0, count).mismatch(ByteBuffer.wrap(PATTERN, (int) (read % PERIOD), count)) >= 0) {
            throw new AssertionError("wrong bytes from " + read + " on");
        }
        read += Math.max(0, count);
        return count;
    }

    private boolean check(int value) {
        return value < 0 || (byte) value == PATTERN[(int) (read++ % PERIOD)];
    }
}
