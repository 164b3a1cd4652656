package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.conformance.harness.MemoryKind;
import java.util.Set;

/** Section D: hints, limits and options. */
abstract class DiscoveryRules extends Rules {
    @Rule(value = "D1", once = true)
    void eachCapabilityIsGivenOnRequestOrRefusedWithAReason() {
        Set<Capability> advertised =
                Fabric.require(hints.prefer(Capability.values())).capabilities();
        for (Capability capability : Capability.values()) {
            Hints wanted = hints.prefer(Capability.SOURCE, Capability.RMA, Capability.ATOMIC)
                    .need(capability);
            if (advertised.contains(capability)) {
                assertTrue(Fabric.require(wanted).has(capability), capability::name);
            } else {
                FabricException refusal = assertThrows(FabricException.class, () -> Fabric.require(wanted));
                assertEquals(Errno.ENODATA, refusal.errno());
                assertTrue(String.valueOf(refusal.getMessage()).contains(info.providerName()), refusal::toString);
            }
        }
    }

    @Rule("D1")
    void theAnswerHasTheThreadingAndNamesAskedFor() {
        assertEquals(variant.threading(), info.threading());
        assertEquals(
                info.domainName(),
                Fabric.require(hints.fabric(info.fabricName()).domain(info.domainName()))
                        .domainName());
        assertFalse(isOffered(hints.fabric("no such fabric")));
        assertFalse(isOffered(hints.domain("no such domain")));
    }

    @Rule(
            value = "D2",
            needs = {Capability.MSG, Capability.SEND},
            once = true)
    void whatWasNotAskedForCannotBeUsed() {
        Endpoint endpoint = local.endpoint();
        assertFalse(info.has(Capability.TAGGED) || info.has(Capability.RMA) || info.has(Capability.RECV));
        assertThrows(IllegalStateException.class, () -> endpoint.trySendTagged(peer(), 0, Memory.NONE, 0, 0, 0));
        assertThrows(IllegalStateException.class, () -> endpoint.tryReceive(Memory.NONE, 0, 0, 0));
        assertThrows(IllegalStateException.class, () -> local.share(MemoryKind.NATIVE, 8));
    }

    @Rule(value = "D3", once = true)
    void limitsAndOrdersAreMetOrRefused() {
        Hints exact = hints.fabric(info.fabricName()).domain(info.domainName());
        for (Limit limit : Limit.values()) {
            long stated = info.limit(limit);
            assertTrue(isOffered(exact.atLeast(limit, stated)), limit::name);
            assertTrue(
                    stated == Long.MAX_VALUE
                            || Fabric.getInfo(exact.atLeast(limit, stated + 1)).stream()
                                    .allMatch(offer -> offer.limit(limit) > stated),
                    limit::name);
        }
        for (Ordering order : Ordering.values()) {
            assertEquals(info.ordering().contains(order), isOffered(exact.order(order)), order::name);
        }
    }

    @Rule(value = "D4", once = true)
    void anOptionKeepsItsValueAndAnUnknownOneHasItsOwnError() {
        EndpointOption<Long> unknown = new EndpointOption<>("NO_SUCH_OPTION", Long.class);
        reopen((_, builder) -> builder.option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY));
        assertEquals(CompletionLevel.DELIVERY, local.endpoint().option(EndpointOption.COMPLETION_LEVEL));
        assertErrno(Errno.ENOPROTOOPT, () -> local.endpoint().option(unknown));
        assertErrno(Errno.ENOPROTOOPT, () -> local.domain().endpoint().option(unknown, 1L));
    }

    @Rule(value = "D5", once = true)
    void anEndpointNeedsItsOwnDomainsVectorAndQueue() {
        Domain domain = local.domain();
        assertThrows(
                IllegalStateException.class,
                () -> domain.endpoint().bind(local.queue()).enable());
        assertThrows(
                IllegalStateException.class,
                () -> domain.endpoint().bind(local.peers()).enable());
        CompletionQueue foreign = testbed.open(hints).queue();
        assertThrows(IllegalArgumentException.class, () -> domain.endpoint().bind(foreign));
        assertThrows(IllegalArgumentException.class, () -> domain.openCompletionQueue(0));
    }
}
