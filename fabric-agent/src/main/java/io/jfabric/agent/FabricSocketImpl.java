package io.jfabric.agent;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.core.ByteStream;
import io.jfabric.streams.core.SocketStreams;
import io.jfabric.streams.core.StreamsTcp;
import io.jfabric.streams.core.TcpControl;
import io.jfabric.streams.meeting.Ends;
import io.jfabric.streams.meeting.StreamSettings;
import io.jfabric.streams.ring.TcpIo;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sun.net.PlatformSocketImpl;

/** The JDK's own implementation of a {@link Socket} or a {@link ServerSocket}, with a {@link ByteStream} in its streams. */
final class FabricSocketImpl extends SocketImpl implements PlatformSocketImpl, TcpControl, Closeable {
    /** The methods that the JDK's implementation has only for its own package, by their names and numbers of parameters. */
    private static final Map<String, Method[]> METHODS = new HashMap<>();

    private static final int MOST_PARAMETERS = 3;

    static {
        for (Method method : SocketImpl.class.getDeclaredMethods()) {
            if (!method.getName().equals("connect") || method.getParameterTypes()[0] == SocketAddress.class) {
                method.setAccessible(true);
                METHODS.putIfAbsent(method.getName(), new Method[MOST_PARAMETERS + 1]);
                requireNonNull(METHODS.get(method.getName()))[method.getParameterCount()] = method;
            }
        }
    }

    private final SocketImpl jdk;
    private final ByteStream stream;
    private boolean isAccepted;

    FabricSocketImpl(SocketImpl jdk, StreamSettings settings) {
        this.jdk = jdk;
        stream = new ByteStream(this, settings);
    }

    private Object call(String name, @Nullable Object... arguments) throws IOException {
        try {
            return requireNonNull(METHODS.get(name))[arguments.length].invoke(jdk, arguments);
        } catch (ReflectiveOperationException e) {
            switch (e.getCause()) {
                case IOException failure -> throw failure;
                case RuntimeException failure -> throw failure;
                case Error failure -> throw failure;
                case null, default -> throw new LinkageError(name, e);
            }
        }
    }

    private Object get(String name) {
        try {
            return call(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected void create(boolean isStream) throws IOException {
        call("create", isStream);
    }

    @Override
    protected void connect(String host, int remotePort) throws IOException {
        connect(new InetSocketAddress(host, remotePort), 0);
    }

    @Override
    protected void connect(InetAddress host, int remotePort) throws IOException {
        connect(new InetSocketAddress(host, remotePort), 0);
    }

    @Override
    protected void connect(SocketAddress remote, int millis) throws IOException {
        call("connect", remote, millis);
        stream.connected();
    }

    @Override
    protected void accept(SocketImpl fresh) throws IOException {
        if (fresh instanceof FabricSocketImpl own) {
            call("accept", own.jdk);
            own.isAccepted = true;
            own.stream.connected();
        } else {
            call("accept", fresh);
        }
    }

    @Override
    public @Nullable Ends ends() {
        try {
            return new Ends(
                    new InetSocketAddress((InetAddress) jdk.getOption(SO_BINDADDR), getLocalPort()),
                    new InetSocketAddress(getInetAddress(), getPort()),
                    isAccepted);
        } catch (SocketException closed) {
            return null;
        }
    }

    @Override
    protected void bind(InetAddress host, int localPort) throws IOException {
        call("bind", host, localPort);
    }

    @Override
    protected void listen(int backlog) throws IOException {
        call("listen", backlog);
    }

    private TcpIo tcp() throws IOException {
        return new StreamsTcp((InputStream) call("getInputStream"), (OutputStream) call("getOutputStream"));
    }

    @Override
    protected InputStream getInputStream() throws IOException {
        return SocketStreams.input(stream, tcp(), this);
    }

    @Override
    protected OutputStream getOutputStream() throws IOException {
        return SocketStreams.output(stream, tcp(), this);
    }

    @Override
    protected int available() throws IOException {
        return stream.available(tcp());
    }

    @Override
    public void close() throws IOException {
        stream.close(() -> call("close"));
    }

    @Override
    protected void shutdownInput() throws IOException {
        call("shutdownInput");
        stream.inputShutDown();
    }

    @Override
    protected void shutdownOutput() throws IOException {
        stream.stopWriting();
        call("shutdownOutput");
    }

    @Override
    protected boolean supportsUrgentData() {
        return true;
    }

    @Override
    protected void sendUrgentData(int value) throws IOException {
        stream.stopWriting();
        call("sendUrgentData", value);
    }

    @Override
    protected FileDescriptor getFileDescriptor() {
        return (FileDescriptor) get("getFileDescriptor");
    }

    @Override
    protected InetAddress getInetAddress() {
        return (InetAddress) get("getInetAddress");
    }

    @Override
    protected int getPort() {
        return (Integer) get("getPort");
    }

    @Override
    protected int getLocalPort() {
        return (Integer) get("getLocalPort");
    }

    @Override
    @SuppressWarnings("unchecked")
    protected Set<SocketOption<?>> supportedOptions() {
        return (Set<SocketOption<?>>) get("supportedOptions");
    }

    @Override
    protected <T> void setOption(SocketOption<T> name, T value) throws IOException {
        call("setOption", name, value);
        if (name.equals(StandardSocketOptions.TCP_NODELAY)) {
            stream.setNoDelay((Boolean) value);
        }
    }

    @Override
    protected <T> T getOption(SocketOption<T> name) throws IOException {
        Object value = call("getOption", name);
        return name.type().cast(name.equals(StandardSocketOptions.TCP_NODELAY) ? (Object) stream.noDelay() : value);
    }

    @Override
    public void setOption(int id, Object value) throws SocketException {
        if (id == TCP_NODELAY && value instanceof Boolean noDelay) {
            SocketStreams.setNoDelay(stream, noDelay);
        } else {
            jdk.setOption(id, value);
        }
    }

    @Override
    public Object getOption(int id) throws SocketException {
        return id == TCP_NODELAY ? (Object) SocketStreams.noDelay(stream) : jdk.getOption(id);
    }

    @Override
    public boolean noDelay() throws SocketException {
        return (Boolean) jdk.getOption(TCP_NODELAY);
    }

    @Override
    public void setNoDelay(boolean value) throws SocketException {
        jdk.setOption(TCP_NODELAY, value);
    }

    /** The JDK ends the output first. */
    @Override
    public void resetOnClose() throws IOException {
        if (!Integer.valueOf(0).equals(jdk.getOption(SO_LINGER))) {
            call("shutdownOutput");
        }
        jdk.setOption(SO_LINGER, 0);
    }
}
