package io.jfabric.conformance.harness;

import io.jfabric.Address;
import io.jfabric.RemoteRegion;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Objects between a test and its own child process, over the child's standard streams. */
final class Pipe {
    private static final Object END = new Object();

    private final ObjectOutputStream out;
    private final Queue<Object> received = new ConcurrentLinkedQueue<>();

    Pipe(InputStream input, OutputStream output) {
        try {
            out = new Output(output);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.ofPlatform().daemon().start(() -> read(input));
    }

    @SuppressWarnings("BanSerializableRead") // the other end is this program
    private void read(InputStream input) {
        try (ObjectInputStream in = new ObjectInputStream(input)) {
            while (true) {
                received.add(in.readObject());
            }
        } catch (java.io.ObjectStreamException | ClassNotFoundException unreadable) {
            received.add(unreadable);
        } catch (IOException otherEndHasGone) {
            // which the end marks
        } finally {
            received.add(END);
        }
    }

    void send(Object value) {
        try {
            out.writeObject(value);
            out.reset();
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isReady() {
        return !received.isEmpty();
    }

    /** Returns the object that is ready, or {@code null} if the other end has gone. */
    @Nullable
    Object take() {
        return END.equals(received.peek()) ? null : received.remove();
    }

    void close() {
        try {
            out.close();
        } catch (IOException otherEndHasGone) {
            // as it is meant to
        }
    }

    /** Sends the API's values, which are not serializable themselves, as their stand-ins. */
    private static final class Output extends ObjectOutputStream {
        Output(OutputStream output) throws IOException {
            super(output);
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object value) {
            return switch (value) {
                case Address address -> new AddressForm(address.toText());
                case RemoteRegion region -> new RegionForm(region.toText());

                default -> value;
            };
        }
    }

    private record AddressForm(String text) implements Serializable {
        private Object readResolve() {
            return Address.parse(text);
        }
    }

    private record RegionForm(String text) implements Serializable {
        private Object readResolve() {
            return RemoteRegion.parse(text);
        }
    }
}
