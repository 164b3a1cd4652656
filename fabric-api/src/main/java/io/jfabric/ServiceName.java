package io.jfabric;

import java.io.Serializable;

/**
 * A name by which a server's endpoint can be found without exchanging addresses (the {@code node} and {@code service}
 * of {@code fi_getinfo}). Each provider's documentation says how it reads the two parts.
 *
 * @param node the host, or the empty string for this one
 * @param service the name or port of the server on that host
 */
public record ServiceName(String node, String service) implements Serializable {
    /** Makes a name, and strips white space from around both parts. The service must not be empty. */
    public ServiceName {
        node = node.strip();
        service = service.strip();
        if (service.isEmpty()) {
            throw new IllegalArgumentException("the service is empty");
        }
    }

    /** Names a service on this host. */
    public static ServiceName local(String service) {
        return new ServiceName("", service);
    }

    @Override
    public String toString() {
        return node.isEmpty() ? service : node + ":" + service;
    }
}
