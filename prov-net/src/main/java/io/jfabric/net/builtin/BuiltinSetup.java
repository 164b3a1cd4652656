package io.jfabric.net.builtin;

import io.jfabric.Address;
import io.jfabric.bufpool.Backing;
import io.jfabric.core.Options;
import io.jfabric.net.device.Card;
import io.jfabric.os.SocketLoop;
import java.util.Map;
import java.util.Optional;

/**
 * What a device is opened with, including what only jfabric's own devices use.
 *
 * @param backing where packet buffers come from
 * @param options the endpoint's
 */
public record BuiltinSetup(
        Optional<Address> address,
        Map<String, String> settings,
        Backing backing,
        Options options,
        SocketLoop socketLoop,
        Runnable waker)
        implements Card.Setup {
    @Override
    public void wake() {
        waker.run();
    }
}
