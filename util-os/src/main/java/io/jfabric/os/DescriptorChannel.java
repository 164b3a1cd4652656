package io.jfabric.os;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.Selector;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import jdk.nio.Channels;

/** Shows a descriptor of ours to a {@link Selector}. */
public final class DescriptorChannel {
    private static final Path OWN_DESCRIPTORS = Path.of("/proc/self/fd");

    private DescriptorChannel() {}

    /**
     * Returns a non-blocking channel that has a copy of a descriptor, and runs an action when it is closed.
     *
     * <p>The JDK makes a channel of any {@link java.io.FileDescriptor}, but has no way to make one of those from a
     * number. So it opens a blank file of ours, and the copy then takes that file's number.
     */
    public static SelectableChannel open(Descriptor original, Runnable onClose) throws IOException {
        try (Descriptor blank = SharedMemory.create("jfabric-" + Long.toHexString(Linux.randomLong()), 0)) {
            Path link = OWN_DESCRIPTORS.resolve(Integer.toString(blank.number()));
            FileInputStream holder = new FileInputStream(link.toFile());
            try {
                Syscall.DUP3.check(original.call(Syscall.DUP3, twinOf(link), Descriptor.O_CLOEXEC));
                return Channels.readWriteSelectableChannel(holder.getFD(), new Closer(holder, onClose))
                        .configureBlocking(false);
            } catch (IOException | OsException e) {
                holder.close();
                throw e;
            }
        } catch (OsException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Returns the number of the other descriptor of a file whose name is unique. */
    private static int twinOf(Path link) throws IOException {
        Path file = Files.readSymbolicLink(link);
        try (DirectoryStream<Path> all = Files.newDirectoryStream(OWN_DESCRIPTORS)) {
            for (Path other : all) {
                try {
                    if (!other.equals(link) && Files.readSymbolicLink(other).equals(file)) {
                        return Integer.parseInt(other.getFileName().toString());
                    }
                } catch (IOException closedMeanwhile) {
                    // so it is another thread's
                }
            }
        }
        throw new IOException(OWN_DESCRIPTORS + " does not list this process's descriptors");
    }

    /** The number must stay taken for as long as a selector has it. */
    private record Closer(FileInputStream holder, Runnable onClose) implements Channels.SelectableChannelCloser {
        @Override
        public void implCloseChannel(SelectableChannel channel) throws IOException {
            onClose.run();
            if (!channel.isRegistered()) {
                holder.close();
            }
        }

        @Override
        public void implReleaseChannel(SelectableChannel channel) throws IOException {
            holder.close();
        }
    }
}
