package io.jfabric;

import io.jfabric.spi.Setting;
import java.util.List;
import java.util.ServiceLoader;

/**
 * Finds the providers that meet an application's needs ({@code fi_getinfo}).
 *
 * <p>Providers are found by {@link ServiceLoader}. The setting {@code FI_PROVIDER} narrows them to a comma-separated
 * list of names, or, after a {@code ^}, to all but those.
 *
 * {@snippet :
 * Info info = Fabric.require(Hints.rdm().need(Capability.TAGGED).prefer(Capability.HMEM));
 * }
 */
public final class Fabric {
    private Fabric() {}

    /**
     * Returns every match, best first; the list is empty if there is none.
     *
     * @throws IllegalArgumentException if the hints contradict themselves or set an unknown setting
     */
    public static List<Info> getInfo(Hints hints) {
        return Discovery.installed().search(hints).matches();
    }

    /**
     * Returns the best match.
     *
     * @throws FabricException with {@link Errno#ENODATA} and each provider's reason for refusing, if there is none
     * @throws IllegalArgumentException if the hints contradict themselves or set an unknown setting
     */
    public static Info require(Hints hints) {
        return Discovery.installed().search(hints, true).best();
    }

    /** Returns the names of the installed providers, best first, whether or not they can run on this machine. */
    public static List<String> providers() {
        return Discovery.installed().names();
    }

    /** Returns the settings of jfabric and of the installed providers ({@code fi_getparams}). */
    public static List<Setting<?>> settings() {
        return Discovery.installed().settings();
    }
}
