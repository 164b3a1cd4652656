package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.port.Survey;
import io.jfabric.verbs.port.VerbsPort;

/** What this device tells of a failure. A peer that has died and a network that drops packets look the same, so a message names both. */
final class Diagnoses {
    static final Failure FREED =
            new Failure(Errno.EFAULT, "the operation's buffer was closed while the card was using it");

    static final Failure DROPPED = new Failure(Errno.ECONNRESET, "the peer has been dropped");

    private Diagnoses() {}

    /** Tells whether a read or a write that has ended so was itself at fault, and the peer is still there. */
    static boolean blamesRequest(int status) {
        return status == Abi.IBV_WC_LOC_PROT_ERR
                || status == Abi.IBV_WC_REM_ACCESS_ERR
                || status == Abi.IBV_WC_REM_OP_ERR;
    }

    static Failure ofRequest(int status, Address peer) {
        return status == Abi.IBV_WC_LOC_PROT_ERR
                ? FREED
                : new Failure(Errno.EACCES, peer + " has closed the region, or it does not cover the access");
    }

    static Failure ofConnection(int status, int vendorError, Address peer, VerbsPort port) {
        return new Failure(
                Errno.ECONNRESET,
                status == Abi.IBV_WC_RETRY_EXC_ERR
                        ? VerbsAddress.describe(peer)
                                + " has stopped answering: it has died, a link is down, or the switches drop this traffic class"
                                + " (FI_VERBS_TOS, FI_VERBS_SERVICE_LEVEL) or packets of this MTU"
                        : port.name() + " has ended the connection to " + VerbsAddress.describe(peer) + " with status "
                                + status + " and vendor error " + vendorError
                                + "; check that the port is up, and the kernel's log");
    }

    static Failure unreachable(Address peer, VerbsPort port, String how) {
        return new Failure(
                Errno.ECONNREFUSED,
                port.name() + " cannot reach " + VerbsAddress.describe(peer) + " (" + how
                        + "). Unless the peer has ended or is stopped, "
                        + "check with fabtests doctor that both ports are active and in one network (FI_VERBS_DEVICE_NAME), and that "
                        + (port.isEthernet()
                                ? "their GIDs can ping each other and UDP port 4791 is open (FI_VERBS_IFACE)"
                                : "they are in one partition (FI_VERBS_PKEY)")
                        + "; or set FI_PROVIDER=^verbs to use TCP");
    }

    static Failure cannotConnect(String where, Address peer, OsException cause) {
        String remedy = Survey.remedyFor(cause);
        return new Failure(
                Errno.ECONNREFUSED,
                where + " cannot make a queue pair for the connection to " + peer + ": " + cause.getMessage()
                        + (remedy == null ? "" : "; " + remedy + ", or lower FI_VERBS_MAX_CONNECTIONS"));
    }

    static Failure closed(Address peer) {
        return new Failure(Errno.ECONNRESET, peer + " has closed its endpoint");
    }

    static Failure hungUp(Address peer) {
        return new Failure(Errno.ECONNRESET, peer + " has hung up or started afresh");
    }

    static Failure cardFailed(VerbsPort port) {
        return new Failure(Errno.ECONNRESET, "the card " + port.card() + " has failed; see the kernel's log");
    }
}
