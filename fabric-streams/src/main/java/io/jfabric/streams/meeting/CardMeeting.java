package io.jfabric.streams.meeting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.RemoteRegion;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A meeting between hosts, at the UDP port that has the number of the client's TCP port. The server's end sends an offer
 * there until the client's answers with its own. An offer is a random ticket and the sender's inbound ring. It is sealed
 * with the shared key, for this connection and this direction, and an answer also for the ticket that it answers.
 */
final class CardMeeting implements Meeting {
    private static final int NONCE_SIZE = 12;
    private static final int TAG_BITS = 128;
    private static final int MAX_DATAGRAM = 1200;
    private static final int MAX_DATAGRAMS_AT_ONCE = 64;

    private final Ends ends;
    private final StreamSettings settings;
    private final DatagramChannel port;
    private final CardRings rings;
    private boolean hasMet;

    CardMeeting(Ends ends, StreamSettings settings) throws IOException {
        this.ends = ends;
        this.settings = settings;
        port = DatagramChannel.open();
        try {
            port.bind(ends.isAccepted() ? new InetSocketAddress(ends.local().getAddress(), 0) : ends.local())
                    .configureBlocking(false);
            rings = RingMemory.withinBound(settings, () -> new CardRings(settings));
        } catch (IOException | RuntimeException e) {
            port.close();
            throw e;
        }
    }

    @Override
    public @Nullable RingMemory poll() throws IOException {
        for (int i = 0; i < MAX_DATAGRAMS_AT_ONCE; i++) {
            ByteBuffer datagram = ByteBuffer.allocate(MAX_DATAGRAM);
            SocketAddress sender = port.receive(datagram);
            if (sender == null) {
                break;
            }
            ByteBuffer offer = open(datagram.flip(), ends.isAccepted() ? "answer " + rings.ticket() : "offer");
            if (offer != null) {
                long ticket = offer.getLong();
                if (!ends.isAccepted()) {
                    port.send(seal("answer " + ticket), sender);
                }
                RingMemory memory =
                        rings.join(RemoteRegion.parse(UTF_8.decode(offer).toString()), ticket);
                hasMet = true;
                return memory;
            }
        }
        if (ends.isAccepted()) {
            port.send(seal("offer"), ends.remote());
        }
        return null;
    }

    private ByteBuffer seal(String purpose) throws IOException {
        byte[] region = rings.inbound().toText().getBytes(UTF_8);
        byte[] nonce = Linux.randomBytes(NONCE_SIZE);
        ByteBuffer datagram = ByteBuffer.allocate(MAX_DATAGRAM).put(nonce);
        try {
            cipher(Cipher.ENCRYPT_MODE, nonce, purpose)
                    .doFinal(
                            ByteBuffer.allocate(Long.BYTES + region.length)
                                    .putLong(rings.ticket())
                                    .put(region)
                                    .flip(),
                            datagram);
        } catch (GeneralSecurityException e) {
            throw new IOException("the offer of a card cannot be sealed: " + e, e);
        }
        return datagram.flip();
    }

    private @Nullable ByteBuffer open(ByteBuffer datagram, String purpose) {
        try {
            byte[] nonce = new byte[NONCE_SIZE];
            datagram.get(nonce);
            ByteBuffer offer = ByteBuffer.allocate(MAX_DATAGRAM);
            cipher(Cipher.DECRYPT_MODE, nonce, purpose).doFinal(datagram, offer);
            return offer.flip();
        } catch (GeneralSecurityException | BufferUnderflowException stranger) {
            return null;
        }
    }

    private Cipher cipher(int mode, byte[] nonce, String purpose) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        byte[] key = MessageDigest.getInstance("SHA-256").digest(settings.key().getBytes(UTF_8));
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
        cipher.updateAAD(("jfabric-stream-1 " + ends.fourTuple() + " " + purpose).getBytes(UTF_8));
        return cipher;
    }

    @Override
    public void close() throws IOException {
        if (!hasMet) {
            rings.close();
        }
        port.close();
    }
}
