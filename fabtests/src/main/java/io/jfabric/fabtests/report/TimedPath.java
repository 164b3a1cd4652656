package io.jfabric.fabtests.report;

import io.jfabric.Endpoint;
import io.jfabric.Info;
import io.jfabric.Statistics;
import java.util.Comparator;
import java.util.Optional;

/**
 * The way that a test's bytes have taken. The provider does not settle that, since efa uses shm within a host.
 *
 * @param name {@code shm}, {@code tcp}, {@code efa}, or the name of a third party's provider
 */
public record TimedPath(String name, String provider, String fabric, String domain) {
    /** Returns the name of the path that has carried an endpoint's own operations, if it has had any. */
    public static Optional<String> takenBy(Endpoint endpoint, Info info) {
        Statistics traffic = endpoint.statistics();
        return traffic.protocols().stream()
                .filter(protocol -> traffic.operations(protocol) > 0)
                .max(Comparator.comparingLong(traffic::operations))
                .map(protocol -> protocol.startsWith("shm.") ? "shm" : usualName(info));
    }

    /** Returns the path of an endpoint, given what the other side has found in case this one has posted nothing. */
    public static TimedPath of(Endpoint endpoint, Info info, String theirs) {
        return new TimedPath(
                takenBy(endpoint, info).orElse(theirs.isEmpty() ? usualName(info) : theirs),
                info.providerName(),
                info.fabricName(),
                info.domainName());
    }

    private static String usualName(Info info) {
        return info.fabricName().equals("efa-soft") ? "tcp" : info.providerName();
    }

    String describe() {
        return "timing the path " + name + " (provider " + provider + ", fabric " + fabric + ", domain " + domain + ")";
    }
}
