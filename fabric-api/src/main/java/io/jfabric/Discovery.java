package io.jfabric;

import io.jfabric.spi.Provider;
import io.jfabric.spi.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts hints to a set of providers, and collects their answers and their reasons for refusing. */
final class Discovery {
    private static final Setting<String> PROVIDER =
            Setting.text("FI_PROVIDER", "", "The providers to use, separated by commas; after ^, those not to use. ");

    private final List<Provider> providers;
    private final List<String> loadFailures;

    Discovery(List<Provider> providers, List<String> loadFailures) {
        this.providers = providers.stream()
                .sorted((a, b) ->
                        a.rank() == b.rank() ? a.name().compareTo(b.name()) : Integer.compare(b.rank(), a.rank()))
                .toList();
        this.loadFailures = List.copyOf(loadFailures);
    }

    /** Loads the providers that this library's class loader or the calling thread's can see. */
    static Discovery installed() {
        Map<String, Provider> byName = new HashMap<>();
        List<String> failures = new ArrayList<>();
        load(ServiceLoader.load(Provider.class, Provider.class.getClassLoader()), byName, failures);
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        if (context != null && !context.equals(Provider.class.getClassLoader())) {
            load(ServiceLoader.load(Provider.class, context), byName, failures);
        }
        return new Discovery(List.copyOf(byName.values()), failures);
    }

    private static void load(ServiceLoader<Provider> loader, Map<String, Provider> byName, List<String> failures) {
        Iterator<Provider> found = loader.iterator();
        while (true) {
            try {
                if (!found.hasNext()) {
                    return;
                }
                Provider provider = found.next();
                byName.merge(provider.name(), provider, (first, next) -> next.rank() > first.rank() ? next : first);
            } catch (ServiceConfigurationError | LinkageError e) {
                String failure = "a provider cannot be loaded: " + e.getMessage();
                if (failures.contains(failure)) {
                    return; // the loader does not promise to get past a failure
                }
                failures.add(failure);
            }
        }
    }

    List<String> names() {
        return providers.stream().map(Provider::name).toList();
    }

    List<Setting<?>> settings() {
        Map<String, Setting<?>> byName = new LinkedHashMap<>();
        byName.put(PROVIDER.name(), PROVIDER);
        for (Provider provider : providers) {
            provider.settings().forEach(setting -> byName.putIfAbsent(setting.name(), setting));
        }

        return List.copyOf(byName.values());
    }

    Result search(Hints hints) {
        return search(hints, false);
    }

    /** Asks the providers, or if only the best match is wanted, as many as could better it. */
    Result search(Hints hints, boolean onlyBest) {
        checkSettingNames(hints);
        String allowed = PROVIDER.get(hints.settings());
        String wanted = hints.providerName().orElse("");
        List<Info> matches = new ArrayList<>();
        List<FabricException> refusals = new ArrayList<>();
        loadFailures.forEach(failure -> refusals.add(refusal(failure)));
        ProviderFilter byHints = ProviderFilter.parse(wanted);
        ProviderFilter bySetting = ProviderFilter.parse(allowed);
        for (Provider provider : providers) {
            String name = provider.name();
            if (byHints.selects(name) && bySetting.selects(name)) {
                ask(provider, hints, matches, refusals);
            } else if (byHints.selects(name)) {
                refusals.add(refusal(name + ": left out by FI_PROVIDER=" + allowed));
            } else if (names().stream().noneMatch(byHints::selects)) {
                refusals.add(refusal(name + ": the provider asked for is '" + wanted + "'"));
            }
            if (onlyBest
                    && matches.stream()
                            .anyMatch(info -> hints.preferred().stream().allMatch(info::has))) {
                break;
            }
        }
        if (!hints.preferred().isEmpty()) {
            matches.sort(Comparator.comparingLong(
                    info -> -hints.preferred().stream().filter(info::has).count()));
        }
        return new Result(List.copyOf(matches), refusals);
    }

    private static void ask(Provider provider, Hints hints, List<Info> matches, List<FabricException> refusals) {
        try {
            Stream<Info> offers = provider.getInfo(hints).stream();
            if (!matches.addAll(
                    offers.filter(info -> !hints.isOnCard() || info.nic().isPresent())
                            .toList())) {
                refusals.add(refusal(provider.name() + (hints.isOnCard() ? ": has no card" : ": offers nothing")));
            }
        } catch (FabricException e) {
            refusals.add(new FabricException(
                    e.errno(), provider.name() + ": " + e.reason(), e.remedy().orElse(null), e));
        }
    }

    private static FabricException refusal(String reason) {
        return new FabricException(Errno.ENODATA, reason);
    }

    private void checkSettingNames(Hints hints) {
        for (String name : hints.settings().keySet()) {
            List<String> known = settings().stream().map(Setting::name).toList();
            if (!known.contains(name)) {
                throw new IllegalArgumentException("there is no setting " + name + "; there are " + known);
            }
        }
    }

    /** The matches, best first, and the reason of each provider that gave none. */
    record Result(List<Info> matches, List<FabricException> refusals) {
        Info best() {
            if (!matches.isEmpty()) {
                return matches.getFirst();
            }
            if (refusals.isEmpty()) {
                throw new FabricException(
                        Errno.ENODATA,
                        "no provider is installed",
                        "add io.jfabric:fabric-runtime, or one provider such as io.jfabric:prov-shm, to the dependencies",
                        null);
            }
            // One that has a remedy comes last, where the message has the remedy.
            List<FabricException> all = refusals.stream()
                    .sorted(Comparator.comparing(refusal -> refusal.remedy().isPresent()))
                    .toList();
            String earlier = all.stream()
                    .limit(all.size() - 1L)
                    .map(refusal -> refusal.getMessage() + "; ")
                    .collect(Collectors.joining());
            throw new FabricException(
                    Errno.ENODATA,
                    "no provider matches: " + earlier + all.getLast().reason(),
                    all.getLast().remedy().orElse(null),
                    null);
        }
    }
}
