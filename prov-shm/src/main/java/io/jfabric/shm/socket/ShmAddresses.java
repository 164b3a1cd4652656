package io.jfabric.shm.socket;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.ServiceName;
import io.jfabric.os.Linux;
import io.jfabric.os.UnixSocket;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** shm's addresses, whose identity is a name, and the sockets that go with them. */
public final class ShmAddresses {
    private static final String FORMAT = "shm";
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._:-]{1,80}");
    private static final Set<String> THIS_HOST = Set.of("", "localhost", "127.0.0.1", "::1");

    private ShmAddresses() {}

    /** Returns an address that no endpoint has had. */
    public static Address random() {
        HexFormat hex = HexFormat.of();
        return named(hex.toHexDigits(Linux.randomLong()) + hex.toHexDigits(Linux.randomLong()));
    }

    /** Returns the address of a service. The node is part of the name, unless it is a usual name for this host. */
    public static Address resolve(ServiceName service) {
        String node = service.node().toLowerCase(Locale.ROOT);
        String name = THIS_HOST.contains(node) ? service.service() : node + ":" + service.service();
        if (!NAME.matcher(name).matches()) {
            throw new FabricException(
                    Errno.EINVAL, "'" + name + "' is not a shm name: use up to 80 letters, digits and . _ : -");
        }
        return named(name);
    }

    /** Throws if an address is not one of shm's. */
    public static void check(Address address) {
        if (!address.format().equals(FORMAT) || !NAME.matcher(name(address)).matches()) {
            throw new FabricException(
                    Errno.EINVAL,
                    address
                            + " is not a shm address. To reach other hosts, ask for REMOTE_COMM in the hints on both sides");
        }
    }

    static String socketName(Address address, @Nullable Path directory) {
        if (directory == null) {
            return "@jfabric/" + name(address);
        }
        String path = directory.resolve(name(address) + ".sock").toString();
        if (path.getBytes(UTF_8).length > UnixSocket.MAX_NAME) {
            throw new FabricException(
                    Errno.EINVAL,
                    "the socket " + path + " is over " + UnixSocket.MAX_NAME + " bytes; use a shorter FI_SHM_DIR");
        }
        return path;
    }

    private static Address named(String name) {
        return Address.of(FORMAT, name.getBytes(US_ASCII));
    }

    /** Another provider's endpoint listens under a name that no shm endpoint can have. */
    private static String name(Address address) {
        return address.format().equals(FORMAT)
                ? new String(address.identity(), US_ASCII)
                : address.format() + "+"
                        + Base64.getUrlEncoder().withoutPadding().encodeToString(address.identity());
    }
}
