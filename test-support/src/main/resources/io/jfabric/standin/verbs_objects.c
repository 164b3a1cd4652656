/* The stand-in's cards, and the calls that make and end objects. */
#include "verbs.h"

#define IB(state, mtu, lid, ...) {IBV_PORT_##state, false, IBV_MTU_##mtu, lid, {__VA_ARGS__}}
#define ROCE(state, mtu, host) {IBV_PORT_##state, true, IBV_MTU_##mtu, host, {0xffff}}
#define CARD(called, transport) {.name = called, .node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_##transport}

static struct card cards[] = {
	{CARD("ib_0", IB), 2, {IB(DOWN, 4096, 0, 0xffff), IB(ACTIVE, 4096, 11, 0x7fff, 0, 0xffff, 0x8002)}, false},
	{CARD("ib_1", IB), 2, {IB(ACTIVE, 1024, 12, 0xffff, 0x8002, 0x8003), IB(INIT, 4096, 0, 0xffff)}, false},
	{CARD("roce_0", IB), 1, {ROCE(ACTIVE, 4096, 21)}, false},
	{CARD("roce_1", IB), 2, {ROCE(ACTIVE, 1024, 22), ROCE(DOWN, 1024, 23)}, false},
	{CARD("iwarp_0", IWARP), 1, {ROCE(ACTIVE, 1024, 31)}, false},
};
enum { CARDS = sizeof cards / sizeof *cards };

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct qp *queue_pairs[MAX_OBJECTS];
struct mr *regions[MAX_OBJECTS];
struct counts counts;
static struct context *contexts;
static size_t memlock = SIZE_MAX, locked_bytes;

static void *make(size_t size)
{
	counts.objects++;
	return calloc(1, size);
}

static int end(void *object)
{
	counts.objects--;
	free(object);
	return 0;
}

static void *refuse(int error)
{
	errno = error;
	return NULL;
}

/* As Linux fills a RoCE table: each address in version 1 and then in version 2, the link-local one first. */
bool gid_at(const struct port *port, unsigned index, struct ibv_gid_entry *entry)
{
	*entry = (struct ibv_gid_entry){.gid_index = index, .gid.raw = {0xfe, 0x80, [15] = port->lid}};
	if (!port->ethernet)
		return index == 0;
	entry->gid_type = index % 2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1;
	entry->ndev_ifindex = 1;
	if (index / 2 == 1)
		entry->gid = (union ibv_gid){.raw = {0x20, 0x01, 0x0d, 0xb8, [15] = port->lid}};
	if (index / 2 == 3)
		entry->gid = (union ibv_gid){.raw = {[10] = 0xff, 0xff, 192, 0, 2, port->lid}};
	return index < GIDS && index / 2 != 2 && port->state == IBV_PORT_ACTIVE;
}

const char *ibv_get_sysfs_path(void)
{
	return "/nonexistent";
}

struct ibv_device **ibv_get_device_list(int *count)
{
	struct ibv_device **list = calloc(CARDS + 1, sizeof *list);
	for (int i = 0; i < CARDS; i++)
		list[i] = &cards[i].device;
	if (count)
		*count = CARDS;
	return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
	free(list);
}

/* The rules of a card's own memory are mlx5's. */
static int check_copy(struct ibv_dm *dm, uint64_t offset, const void *host, size_t length)
{
	return offset + length > ((struct dm *)dm)->length ? EFAULT : (offset | length | (uintptr_t)host) % 4 ? EINVAL : 0;
}

static int copy_to_card(struct ibv_dm *dm, uint64_t offset, const void *host, size_t length)
{
	int error = check_copy(dm, offset, host, length);
	memcpy(((struct dm *)dm)->bytes + offset, host, error ? 0 : length);
	return error;
}

static int copy_from_card(void *host, struct ibv_dm *dm, uint64_t offset, size_t length)
{
	int error = check_copy(dm, offset, host, length);
	memcpy(host, ((struct dm *)dm)->bytes + offset, error ? 0 : length);
	return error;
}

static struct ibv_dm *alloc_dm(struct ibv_context *context, struct ibv_alloc_dm_attr *wanted)
{
	LOCKED;
	if (context->device != &cards[0].device)
		return refuse(EOPNOTSUPP);
	if (wanted->length == 0 || wanted->length > 128 << 10)
		return refuse(EINVAL);
	struct dm *dm = make(sizeof *dm + wanted->length);
	dm->dm = (struct ibv_dm){.context = context, .memcpy_to_dm = copy_to_card, .memcpy_from_dm = copy_from_card};
	dm->length = wanted->length;
	memset(dm->bytes, 0x5a, dm->length);
	context_of(context)->children++;
	return &dm->dm;
}

static int free_dm(struct ibv_dm *dm)
{
	LOCKED;
	REQUIRE(((struct dm *)dm)->users == 0);
	context_of(dm->context)->children--;
	return end(dm);
}

static struct ibv_mr *reg_dm_mr(struct ibv_pd *pd, struct ibv_dm *block, uint64_t offset, size_t length, unsigned access)
{
	struct dm *dm = (struct dm *)block;
	if (!(access & IBV_ACCESS_ZERO_BASED) || pd->context != block->context || offset + length > dm->length)
		return refuse(EINVAL);
	struct mr *mr = (struct mr *)ibv_reg_mr(pd, dm->bytes + offset, length, access);
	LOCKED;
	if (mr) {
		mr->mr.addr = NULL;
		mr->dm = dm;
		dm->users++;
	}
	return (struct ibv_mr *)mr;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	LOCKED;
	struct context *context = make(sizeof *context);
	context->card = (struct card *)device;
	context->next = contexts;
	contexts = context;
	context->verbs.sz = sizeof context->verbs;
	context->verbs.alloc_dm = alloc_dm;
	context->verbs.free_dm = free_dm;
	context->verbs.reg_dm_mr = reg_dm_mr;
	context->verbs.context.device = device;
	context->verbs.context.abi_compat = __VERBS_ABI_IS_EXTENDED;
	context->verbs.context.async_fd = eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC);
	install_data_path(&context->verbs.context.ops);
	return &context->verbs.context;
}

int ibv_close_device(struct ibv_context *closed)
{
	LOCKED;
	struct context *context = context_of(closed), **link = &contexts;
	REQUIRE(context->children == 0);
	while (*link != context)
		link = &(*link)->next;
	*link = context->next;
	close(closed->async_fd);
	return end(context);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	*attr = (struct ibv_device_attr){.max_qp = MAX_OBJECTS, .max_qp_wr = 1024, .max_cqe = 1 << 16, .max_srq = 1024,
		.max_srq_wr = 4096, .max_qp_rd_atom = MAX_READS, .max_qp_init_rd_atom = 2 * MAX_READS,
		.phys_port_cnt = context_of(context)->card->port_count};
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t number, struct _compat_ibv_port_attr *result)
{
	struct card *card = context_of(context)->card;
	if (number < 1 || number > card->port_count)
		return EINVAL;
	struct port *port = &card->ports[number - 1];
	struct ibv_port_attr attr = {.state = port->state, .active_mtu = port->mtu, .gid_tbl_len = GIDS,
		.max_msg_sz = MAX_MESSAGE, .pkey_tbl_len = PKEYS, .lid = port->ethernet ? 0 : port->lid,
		.link_layer = port->ethernet ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND};
	memcpy(result, &attr, offsetof(struct ibv_port_attr, port_cap_flags2));
	return 0;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t number, int index, __be16 *key)
{
	REQUIRE(index < PKEYS);
	*key = htobe16(context_of(context)->card->ports[number - 1].pkeys[index]);
	return 0;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t room, uint32_t flags, size_t size)
{
	struct card *card = context_of(context)->card;
	struct ibv_gid_entry entry;
	size_t count = 0;
	if (flags || size < sizeof entry)
		return -EINVAL;
	for (int port = 0; port < card->port_count; port++)
		for (int index = 0; index < GIDS; index++)
			if (gid_at(&card->ports[port], index, &entry)) {
				if (count == room)
					return -EINVAL;
				entry.port_num = port + 1;
				memcpy((char *)entries + size * count++, &entry, sizeof entry);
			}
	return count;
}

void raise_event(struct ibv_context *target, enum ibv_event_type type, struct qp *qp)
{
	struct context *context = context_of(target);
	REQUIRE(context->raised - context->taken < MAX_OBJECTS);
	context->events[context->raised++ % MAX_OBJECTS] = (struct ibv_async_event){{.qp = (struct ibv_qp *)qp}, type};
	eventfd_write(target->async_fd, 1);
}

int ibv_get_async_event(struct ibv_context *source, struct ibv_async_event *event)
{
	struct context *context = context_of(source);
	for (eventfd_t one; eventfd_read(source->async_fd, &one) == 0;) {
		LOCKED;
		*event = context->events[context->taken++ % MAX_OBJECTS];
		if (event->event_type == IBV_EVENT_DEVICE_FATAL)
			return 0;
		if (event->element.qp) { /* unless it has been destroyed */
			((struct qp *)event->element.qp)->unacknowledged++;
			return 0;
		}
	}
	return -1;
}

void ibv_ack_async_event(struct ibv_async_event *event)
{
	LOCKED;
	if (event->element.qp)
		((struct qp *)event->element.qp)->unacknowledged--;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	LOCKED;
	struct ibv_pd *pd = make(sizeof(struct pd));
	pd->context = context;
	context_of(context)->children++;
	return pd;
}

static void count_child(struct ibv_pd *pd, int change)
{
	((struct pd *)pd)->children += change;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	LOCKED;
	REQUIRE(((struct pd *)pd)->children == 0);
	context_of(pd->context)->children--;
	return end(pd);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	static uint32_t key;
	LOCKED;
	if (length == 0 || ((access & IBV_ACCESS_REMOTE_WRITE) && !(access & IBV_ACCESS_LOCAL_WRITE)))
		return refuse(EINVAL);
	if (length > memlock - locked_bytes)
		return refuse(ENOMEM);
	while (regions[++key % MAX_OBJECTS]) {}
	struct mr *mr = regions[key % MAX_OBJECTS] = make(sizeof *mr);
	*mr = (struct mr){{.context = pd->context, .pd = pd, .addr = address, .length = length, .lkey = key, .rkey = key}, access, address, NULL};
	locked_bytes += length;
	count_child(pd, 1);
	return &mr->mr;
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	LOCKED;
	regions[mr->lkey % MAX_OBJECTS] = NULL;
	locked_bytes -= mr->length;
	if (((struct mr *)mr)->dm)
		((struct mr *)mr)->dm->users--;
	count_child(mr->pd, -1);
	return end(mr);
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	LOCKED;
	struct ibv_comp_channel *channel = make(sizeof(struct channel));
	*channel = (struct ibv_comp_channel){context, eventfd(0, EFD_SEMAPHORE | EFD_CLOEXEC), 0};
	return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	LOCKED;
	REQUIRE(!((struct channel *)channel)->cq);
	close(channel->fd);
	return end(channel);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int size, void *cookie, struct ibv_comp_channel *channel, int vector)
{
	LOCKED;
	if (size < 1 || size > 1 << 16 || vector != 0)
		return refuse(EINVAL);
	struct cq *cq = make(sizeof *cq);
	cq->cq = (struct ibv_cq){.context = context, .channel = channel, .cq_context = cookie, .cqe = size};
	cq->entries = calloc(size, sizeof *cq->entries);
	if (channel)
		((struct channel *)channel)->cq = cq;
	context_of(context)->children++;
	return &cq->cq;
}

int ibv_destroy_cq(struct ibv_cq *ended)
{
	LOCKED;
	struct cq *cq = (struct cq *)ended;
	REQUIRE(cq->users == 0 && cq->unacknowledged == 0);
	if (ended->channel)
		((struct channel *)ended->channel)->cq = NULL;
	context_of(ended->context)->children--;
	free(cq->entries);
	return end(cq);
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **result, void **cookie)
{
	eventfd_t one;
	if (eventfd_read(channel->fd, &one) != 0)
		return -1;
	LOCKED;
	struct cq *cq = ((struct channel *)channel)->cq;
	cq->unacknowledged++;
	*result = &cq->cq;
	*cookie = cq->cq.cq_context;
	return 0;
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count)
{
	LOCKED;
	((struct cq *)cq)->unacknowledged -= count;
}

static struct receives make_receives(unsigned size)
{
	return (struct receives){calloc(size, sizeof(struct receive)), size, 0, 0};
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *wanted)
{
	LOCKED;
	if (wanted->attr.max_wr > 4096 || wanted->attr.max_sge != 1)
		return refuse(EINVAL);
	struct srq *srq = make(sizeof *srq);
	*srq = (struct srq){{.context = pd->context, .pd = pd}, make_receives(wanted->attr.max_wr), 0};
	count_child(pd, 1);
	return &srq->srq;
}

int ibv_destroy_srq(struct ibv_srq *srq)
{
	LOCKED;
	REQUIRE(((struct srq *)srq)->users == 0);
	count_child(srq->pd, -1);
	free(((struct srq *)srq)->receives.slots);
	return end(srq);
}

static bool is_valid(struct ibv_context *context, const struct ibv_ah_attr *route)
{
	struct card *card = context_of(context)->card;
	struct ibv_gid_entry own;
	if (route->port_num < 1 || route->port_num > card->port_count)
		return false;
	struct port *port = &card->ports[route->port_num - 1];
	return route->is_global ? gid_at(port, route->grh.sgid_index, &own) && route->grh.hop_limit > 0 : !port->ethernet;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	LOCKED;
	if (!is_valid(pd->context, attr))
		return refuse(EINVAL);
	struct ah *ah = make(sizeof *ah);
	*ah = (struct ah){{.context = pd->context, .pd = pd}, *attr};
	count_child(pd, 1);
	return &ah->ah;
}

int ibv_destroy_ah(struct ibv_ah *ah)
{
	LOCKED;
	count_child(ah->pd, -1);
	return end(ah);
}

static void count_users(struct ibv_qp *qp, int change)
{
	((struct cq *)qp->send_cq)->users += change;
	((struct cq *)qp->recv_cq)->users += change;
	if (qp->srq)
		((struct srq *)qp->srq)->users += change;
	count_child(qp->pd, change);
	counts.queue_pairs += change;
}

/* Numbers need all 24 bits, and are reused at once. */
struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *wanted)
{
	LOCKED;
	int index = 0;
	if (wanted->cap.max_inline_data > MAX_INLINE || wanted->cap.max_send_wr > 1024 || wanted->cap.max_send_sge != 1)
		return refuse(EINVAL);
	while (index < MAX_OBJECTS && queue_pairs[index])
		index++;
	if (index == MAX_OBJECTS)
		return refuse(ENOMEM);
	struct qp *qp = queue_pairs[index] = make(sizeof *qp);
	qp->qp = (struct ibv_qp){.context = pd->context, .pd = pd, .send_cq = wanted->send_cq, .recv_cq = wanted->recv_cq,
		.srq = wanted->srq, .qp_num = 0xab0000 + index, .state = IBV_QPS_RESET, .qp_type = wanted->qp_type};
	qp->cap = wanted->cap;
	qp->requests = calloc(qp->cap.max_send_wr, sizeof *qp->requests);
	qp->receives = make_receives(qp->cap.max_recv_wr);
	count_users(&qp->qp, 1);
	return &qp->qp;
}

/* As mlx5 does when a queue pair is reset or destroyed. */
static void remove_completions(struct ibv_cq *queue, uint32_t number)
{
	struct cq *cq = (struct cq *)queue;
	unsigned long kept = cq->head;
	for (unsigned long at = cq->head; at < cq->tail; at++)
		if (cq->entries[at % queue->cqe].wc.qp_num != number)
			cq->entries[kept++ % queue->cqe] = cq->entries[at % queue->cqe];
	cq->tail = kept;
}

static void reset(struct qp *qp)
{
	remove_completions(qp->qp.send_cq, qp->qp.qp_num);
	remove_completions(qp->qp.recv_cq, qp->qp.qp_num);
	qp->posted = qp->run = qp->freed = qp->receives.head = qp->receives.tail = 0;
	qp->qp.state = IBV_QPS_RESET;
}

static bool try_destroy(struct qp *qp)
{
	LOCKED;
	struct context *context = context_of(qp->qp.context);
	if (qp->unacknowledged > 0)
		return false;
	for (unsigned at = context->taken; at != context->raised; at++)
		if (context->events[at % MAX_OBJECTS].element.qp == &qp->qp)
			context->events[at % MAX_OBJECTS].element.qp = NULL;
	reset(qp);
	queue_pairs[qp->qp.qp_num % MAX_OBJECTS] = NULL;
	count_users(&qp->qp, -1);
	free(qp->requests);
	free(qp->receives.slots);
	end(qp);
	resume_stalled();
	return true;
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
	while (!try_destroy((struct qp *)qp))
		usleep(100);
	return 0;
}

/* The fields that Linux's qp_state_table requires. The optional ones are refused here. */
static int fields_for(bool reliable, enum ibv_qp_state state)
{
	switch (state) {
	case IBV_QPS_INIT:
		return IBV_QP_PKEY_INDEX | IBV_QP_PORT | (reliable ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY);
	case IBV_QPS_RTR:
		return reliable ? IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0;
	case IBV_QPS_RTS:
		return IBV_QP_SQ_PSN | (reliable ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC : 0);
	default:
		return 0;
	}
}

int ibv_modify_qp(struct ibv_qp *changed, struct ibv_qp_attr *attr, int mask)
{
	LOCKED;
	struct qp *qp = (struct qp *)changed;
	struct card *card = context_of(changed->context)->card;
	enum ibv_qp_state state = attr->qp_state;
	if (card->failed)
		return EIO;
	if (mask != (IBV_QP_STATE | fields_for(changed->qp_type == IBV_QPT_RC, state))
		|| (state != IBV_QPS_RESET && state != IBV_QPS_ERR && state != changed->state + 1)
		|| ((mask & IBV_QP_PORT) && (attr->port_num < 1 || attr->port_num > card->port_count || attr->pkey_index >= PKEYS))
		|| ((mask & IBV_QP_AV) && (!is_valid(changed->context, &attr->ah_attr) || attr->ah_attr.port_num != qp->attr.port_num
			|| attr->path_mtu > port_of(qp)->mtu || attr->max_dest_rd_atomic > MAX_READS || attr->rq_psn >> 24)))
		return EINVAL;
#define TAKE(flag, field) qp->attr.field = (mask & IBV_QP_##flag) ? attr->field : qp->attr.field
	TAKE(PKEY_INDEX, pkey_index), TAKE(PORT, port_num), TAKE(QKEY, qkey), TAKE(ACCESS_FLAGS, qp_access_flags), TAKE(AV, ah_attr);
	TAKE(PATH_MTU, path_mtu), TAKE(DEST_QPN, dest_qp_num), TAKE(RQ_PSN, rq_psn), TAKE(SQ_PSN, sq_psn), TAKE(RNR_RETRY, rnr_retry);
	TAKE(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic), TAKE(MAX_QP_RD_ATOMIC, max_rd_atomic);
	counts.connections += changed->qp_type == IBV_QPT_RC && state == IBV_QPS_RTS;
	if (state == IBV_QPS_RESET)
		reset(qp);
	else if (state == IBV_QPS_ERR)
		enter_error(qp);
	else
		changed->state = state;
	resume_stalled();
	return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask, struct ibv_qp_init_attr *initial)
{
	LOCKED;
	REQUIRE(mask == IBV_QP_STATE && initial);
	attr->qp_state = qp->state;
	return 0;
}

/* Has a card stop for good, without flushing anything; or with 0 be as new. */
void stand_in_fail(const char *name, int fails)
{
	LOCKED;
	for (int i = 0; i < CARDS; i++)
		cards[i].failed = strcmp(cards[i].device.name, name) == 0 ? fails : cards[i].failed;
	for (struct context *context = contexts; context && fails; context = context->next)
		if (context->card->failed)
			raise_event(&context->verbs.context, IBV_EVENT_DEVICE_FATAL, NULL);
	resume_stalled();
}

/* Limits the bytes that may be registered beyond those that are. */
void stand_in_limit(size_t more)
{
	LOCKED;
	memlock = more > SIZE_MAX - locked_bytes ? SIZE_MAX : locked_bytes + more;
}

long stand_in_count(int index)
{
	LOCKED;
	return ((long *)&counts)[index];
}
