package io.jfabric.verbs.card;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import io.jfabric.verbs.port.Gid;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where an endpoint takes calls. An {@link Address} has it in these parts:
 *
 * <pre>
 * identity  the GID (16 bytes), the number of the datagram queue pair (4), and a random number (8)
 * route     the protocol's version and the LID as text, such as v1.lid7; or v1.roce
 * secret    the key of the notices to this endpoint (16)
 * </pre>
 *
 * @param lid is 0 on Ethernet
 */
record VerbsAddress(InetAddress gid, int queuePair, int lid) {
    static final String FORMAT = "verbs";
    static final int SECRET_BYTES = 16;

    private static final int VERSION = 1;
    private static final int IDENTITY_BYTES = Gid.BYTES + Integer.BYTES + Long.BYTES;
    private static final Pattern ROUTE = Pattern.compile("v" + VERSION + "\\.(?:roce|lid(\\d{1,5}))");

    /** Reads an address of this format, or throws a {@link FabricException}. */
    static VerbsAddress of(Address address) {
        Matcher route = ROUTE.matcher(new String(address.route(), US_ASCII));
        if (address.identity().length != IDENTITY_BYTES || !route.matches()) {
            throw new FabricException(
                    Errno.EINVAL,
                    address
                            + " is not an address of this release of verbs; has it been cut short, or does the peer run another release?");
        }
        ByteBuffer identity = ByteBuffer.wrap(address.identity());
        return new VerbsAddress(
                Gid.addressOf(Arrays.copyOf(identity.array(), Gid.BYTES)),
                identity.getInt(Gid.BYTES),
                route.group(1) == null ? 0 : Integer.parseInt(route.group(1)));
    }

    /** Returns an address here that no endpoint has had. */
    Address newOwner() {
        byte[] identity = ByteBuffer.allocate(IDENTITY_BYTES)
                .put(Gid.bytesOf(gid))
                .putInt(queuePair)
                .putLong(Linux.randomLong())
                .array();
        String route = "v" + VERSION + (lid == 0 ? ".roce" : ".lid" + lid);
        return Address.of(FORMAT, identity, route.getBytes(US_ASCII), Linux.randomBytes(SECRET_BYTES));
    }

    /** Names a peer with its host, as the operator knows that. */
    static String describe(Address peer) {
        VerbsAddress place = of(peer);
        return peer + " at " + (place.lid == 0 ? place.gid.getHostAddress() : "LID " + place.lid);
    }
}
