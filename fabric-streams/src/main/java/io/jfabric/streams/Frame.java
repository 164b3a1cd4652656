package io.jfabric.streams;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * One step of a greeting. On the socket it is a magic word of 8 bytes, which differs for the two sides, a length of 2 bytes, and then
 * a version and these fields in the forms of {@link DataOutputStream}.
 *
 * @param id the sender's random id for the stream, which with {@code slot} its peer puts in each message
 * @param text an endpoint's address, or a reason
 * @param host a word that is equal for processes on one kernel
 */
record Frame(Kind kind, String path, long id, int slot, String text, String host) {
    static final int MAGIC_BYTES = 8;
    static final int PREFIX_BYTES = MAGIC_BYTES + Short.BYTES;
    static final int MAX_BYTES = 2048;

    private static final int VERSION = 1;
    private static final int MAX_REASON = 400;

    /** The client offers paths until the server has accepted one that works, and then says which it uses. */
    enum Kind {
        OFFER,
        ACCEPT,
        DECLINE,
        USE_FABRIC,
        USE_SOCKET
    }

    /** Returns a side's magic word. It starts with a byte that no text protocol, nor TLS, starts with. */
    static ByteBuffer magic(boolean ofClient) {
        return ByteBuffer.allocate(MAGIC_BYTES)
                .put((byte) 0x89)
                .put((ofClient ? "jfab?\r\n" : "jfab!\r\n").getBytes(US_ASCII))
                .flip();
    }

    static Frame of(Kind kind, String reason) {
        return new Frame(kind, "", 0, 0, reason.substring(0, Math.min(reason.length(), MAX_REASON)), "");
    }

    static Frame of(Kind kind, FabricPipe pipe) {
        return new Frame(
                kind,
                pipe.home.path.name(),
                pipe.id,
                pipe.slot,
                pipe.home.endpoint.address().toText(),
                Host.WORD);
    }

    boolean isFromThisHost() {
        return host.equals(Host.WORD);
    }

    private static final class Host {
        static final String WORD = find();

        /** The boot id is hashed, since anyone who connects is told the word. */
        private static String find() {
            try {
                return UUID.nameUUIDFromBytes(Files.readAllBytes(Path.of("/proc/sys/kernel/random/boot_id")))
                        .toString();
            } catch (IOException unknown) {
                return "";
            }
        }
    }

    ByteBuffer encode(boolean ofClient) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(body);
        out.writeByte(VERSION);
        for (String word : List.of(kind.name(), path, text, host)) {
            out.writeUTF(word);
        }
        out.writeLong(id);
        out.writeInt(slot);
        return ByteBuffer.allocate(PREFIX_BYTES + body.size())
                .put(magic(ofClient))
                .putShort((short) body.size())
                .put(body.toByteArray())
                .flip();
    }

    /** Reads what follows the length. A later version may add fields at the end, and paths that this one declines. */
    static Frame decode(byte[] body) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(body));
        try {
            var _ = in.readByte();
            Kind kind = Kind.valueOf(in.readUTF());
            String path = printable(in.readUTF());
            String text = printable(in.readUTF());
            String host = in.readUTF();
            return new Frame(kind, path, in.readLong(), in.readInt(), text, host);
        } catch (IOException | IllegalArgumentException e) {
            throw new ProtocolException("the peer's greeting is malformed");
        }
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
