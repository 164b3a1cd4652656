package io.jfabric.conformance.harness;

import io.jfabric.DeviceId;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.Threading;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** {@link Hints} on their way to a child process, as the steps that make them again. */
record HintsForm(List<Change> changes) implements java.io.Serializable {
    interface Change extends UnaryOperator<Hints>, java.io.Serializable {}

    static HintsForm of(Hints hints) {
        List<Change> changes = new ArrayList<>();
        hints.needed().forEach(capability -> changes.add(h -> h.need(capability)));
        hints.preferred().forEach(capability -> changes.add(h -> h.prefer(capability)));
        hints.tolerated().forEach(mode -> changes.add(h -> h.tolerate(mode)));
        hints.ordering().forEach(order -> changes.add(h -> h.order(order)));
        hints.settings().forEach((name, value) -> changes.add(h -> h.set(name, value)));
        hints.providerName().ifPresent(name -> changes.add(h -> h.provider(name)));
        hints.fabricName().ifPresent(name -> changes.add(h -> h.fabric(name)));
        hints.domainName().ifPresent(name -> changes.add(h -> h.domain(name)));
        hints.source().ifPresent(name -> changes.add(source(name.node(), name.service())));
        hints.nearDevice().ifPresent(device -> changes.add(near(device.interfaceName(), device.index())));
        if (hints.isOnCard()) {
            changes.add(Hints::onCard);
        }
        if (hints.isNearCaller()) {
            changes.add(Hints::nearCaller);
        }
        for (Limit limit : Limit.values()) {
            long minimum = hints.minimum(limit);
            changes.add(h -> h.atLeast(limit, minimum));
        }
        Threading threading = hints.threading();
        Progress progress = hints.progress();
        changes.add(h -> h.threading(threading).progress(progress));
        return new HintsForm(changes);
    }

    private static Change near(String interfaceName, int index) {
        return hints -> hints.near(new DeviceId(interfaceName, index));
    }

    private static Change source(String node, String service) {
        return hints -> hints.source(new ServiceName(node, service));
    }

    private Object readResolve() {
        Hints hints = Hints.rdm();
        for (Change change : changes) {
            hints = change.apply(hints);
        }
        return hints;
    }
}
