package io.jfabric.spi;

import io.jfabric.Domain;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import java.util.List;
import java.util.ServiceLoader;

/**
 * A way to move bytes, found by {@link ServiceLoader} ({@code struct fi_provider}).
 *
 * <p>Loading a provider must be cheap and must not fail; it looks at the machine only when it is asked for
 * {@link #getInfo}. Any thread may call any method.
 */
public interface Provider {
    /** Returns the short lower-case name by which users select this provider. */
    String name();

    /** Returns this provider's place among the matches; higher comes first. */
    default int rank() {
        return 0;
    }

    /** Returns the settings that this provider reads. */
    default List<Setting<?>> settings() {
        return List.of();
    }

    /**
     * Returns the ways in which this provider can meet the hints, best first.
     *
     * @throws FabricException if there is none; its message is shown to the user as the reason
     */
    List<Info> getInfo(Hints hints);

    /** Opens the domain that one of this provider's own answers describes. */
    Domain open(Info info);
}
