import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import runs.models.caps
import runs.models.fields
from decimal import Decimal
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', runs.models.fields.PathId(default=runs.models.fields.new_id, max_length=120, primary_key=True, serialize=False)),
                ('position', models.BigIntegerField(db_default=0, default=0)),
                ('key', models.CharField(help_text='Unique under the parent; on a root, the idempotency key.', max_length=200)),
                ('item_id', models.TextField(null=True)),
                ('kind', models.CharField(max_length=40)),
                ('role', models.CharField(help_text="What costs are grouped by: an agent's name, or else the kind.", max_length=80)),
                ('label', models.TextField()),
                ('spec', runs.models.fields.JSONText(help_text='Frozen at launch.')),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('waiting', 'Waiting'), ('paused', 'Paused'), ('done', 'Done'), ('exhausted', 'Exhausted'), ('stalled', 'Stalled'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=12)),
                ('reason', models.TextField(db_default='', default='')),
                ('partial', models.BooleanField(db_default=False, default=False)),
                ('output', runs.models.fields.JSONText(null=True)),
                ('resumes', models.BigIntegerField(db_default=0, default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('launch', runs.models.fields.JSONText(help_text='The launch spec as it was sent.', null=True)),
                ('quote', runs.models.fields.JSONText(null=True)),
                ('pinned_to', models.CharField(db_default='', default='', help_text='The command that runs this tree.', max_length=20)),
                ('cap', models.BigIntegerField(null=True)),
                ('cost', models.BigIntegerField(db_default=0, default=0)),
                ('unconfirmed', models.BigIntegerField(db_default=0, default=0)),
                ('held', models.BigIntegerField(db_default=0, default=0)),
                ('reserve', models.BigIntegerField(db_default=0, default=0)),
                ('ready_at', models.DateTimeField(null=True)),
                ('lease', models.CharField(db_default='', default='', max_length=20)),
                ('lease_expires', models.DateTimeField(null=True)),
                ('deaths', models.BigIntegerField(db_default=0, default=0)),
                ('gated', models.BooleanField(db_default=False, default=False)),
                ('window', models.BigIntegerField(db_default=0, default=0)),
                ('calls_each', models.BigIntegerField(db_default=0, default=0)),
                ('open_children', models.BigIntegerField(db_default=0, default=0)),
                ('active_children', models.BigIntegerField(db_default=0, default=0)),
                ('wakes', models.BigIntegerField(db_default=0, default=0)),
                ('wake_on_any', models.BooleanField(db_default=False, default=False)),
                ('owner', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to=settings.AUTH_USER_MODEL)),
                ('parent_run', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='children', to='runs.run')),
                ('root_run', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='ModelAlias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='What recipes and launches call it, such as cheap or smart.', unique=True)),
                ('model_id', models.CharField(help_text="The provider's name for the model.", max_length=200)),
            ],
            options={
                'verbose_name_plural': 'model aliases',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='ModelPrice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model_id', models.CharField(max_length=200, unique=True)),
                ('input', models.DecimalField(decimal_places=6, help_text='Dollars for a million tokens, like every rate here. Enter 0 for your own server.', max_digits=12, validators=[django.core.validators.MinValueValidator(0)], verbose_name='input')),
                ('output', models.DecimalField(decimal_places=6, max_digits=12, validators=[django.core.validators.MinValueValidator(0)], verbose_name='output')),
                ('cache_read', models.DecimalField(blank=True, decimal_places=6, help_text='If empty, a tenth of the input rate.', max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache read')),
                ('cache_write', models.DecimalField(blank=True, decimal_places=6, help_text='If empty, 1.25 times the input rate.', max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache write')),
                ('thinking', models.CharField(blank=True, choices=[('optional', 'Can be turned off'), ('always', 'Always thinks'), ('never', 'Does not think')], help_text='If empty, as published; a model that is not published is taken not to think.', max_length=10)),
                ('context_window', models.PositiveIntegerField(blank=True, help_text='In tokens. If empty, as published.', null=True)),
            ],
            options={
                'ordering': ['model_id'],
            },
        ),
        migrations.CreateModel(
            name='Pattern',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('job_id', runs.models.fields.PathId(max_length=120)),
                ('study_id', runs.models.fields.PathId(db_index=True, help_text='The run that wrote the report.', max_length=120)),
                ('project_id', models.CharField(blank=True, max_length=20)),
                ('task', models.TextField()),
                ('role', models.CharField(blank=True, max_length=40)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('run_id', models.CharField(max_length=120, unique=True)),
                ('outcome', models.CharField(help_text="The run's status, or partial.", max_length=12)),
                ('reason', models.TextField(blank=True)),
                ('cost', models.BigIntegerField()),
                ('citations', models.IntegerField()),
                ('citations_passed', models.IntegerField()),
                ('claims', models.IntegerField()),
                ('claims_used', models.IntegerField(help_text='Empty if no synthesis chose among them.', null=True)),
                ('rating', models.IntegerField(null=True)),
                ('reward', models.FloatField(null=True)),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='SavedAgent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='What launches and other agents call it.', unique=True)),
                ('body', runs.models.fields.JSONText(verbose_name='spec')),
            ],
            options={
                'verbose_name': 'agent',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='SavedSkill',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(editable=False, max_length=64, unique=True)),
                ('description', models.TextField(editable=False)),
                ('text', models.TextField(verbose_name='SKILL.md')),
            ],
            options={
                'verbose_name': 'skill',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='SlowDown',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('until', models.FloatField(help_text='Unix time.')),
                ('over_limit', models.BooleanField()),
                ('cause', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='StoredPrompt',
            fields=[
                ('digest', models.CharField(max_length=24, primary_key=True, serialize=False)),
                ('body', runs.models.fields.JSONText()),
                ('model', runs.models.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name='SwarmRole',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='What launches call it, such as depth_analyst.', max_length=40, unique=True)),
                ('brief', models.TextField(help_text='What this role does, addressed to the model.', max_length=8000)),
                ('stage', models.CharField(choices=[('research', 'Research: works from the task alone'), ('review', "Review: sees the researchers' findings"), ('synthesis', 'Synthesis: writes the report')], default='research', max_length=10)),
                ('share', models.IntegerField(default=15, help_text="Of the cap. A line-up's shares are rescaled to 100%.", validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)])),
                ('rank', models.IntegerField(default=10, help_text='A swarm of N roles takes the N of lowest rank.')),
                ('model', models.CharField(default='cheap', help_text='An alias or a model id.', max_length=200)),
                ('max_turns', models.IntegerField(default=8, help_text='When it reads a project.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(50)])),
                ('prefers_web', models.BooleanField(default=False, help_text='When a launch has both a project and the web, this researcher gets the web.')),
                ('tailored', models.BooleanField(default=False, help_text="A first call briefs it for the task's own field.")),
            ],
            options={
                'verbose_name': 'role',
                'ordering': ['rank', 'name'],
            },
        ),
        migrations.CreateModel(
            name='TextVector',
            fields=[
                ('digest', models.CharField(max_length=24, primary_key=True, serialize=False)),
                ('vector', models.BinaryField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Viewer',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='WorkerProcess',
            fields=[
                ('id', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('host', models.CharField(max_length=255)),
                ('pid', models.IntegerField()),
                ('slots', models.IntegerField()),
                ('calls', models.IntegerField()),
                ('open_runs', models.IntegerField()),
                ('shared', models.BooleanField(help_text='False for a command, which executes only what it launched.')),
                ('started_at', models.DateTimeField(auto_now_add=True)),
                ('expires_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Budget',
            fields=[
                ('id', models.CharField(max_length=40, primary_key=True, serialize=False)),
                ('cap', models.BigIntegerField()),
                ('held', models.BigIntegerField(db_default=0, default=0)),
                ('spent', models.BigIntegerField(db_default=0, default=0)),
            ],
            options={
                'constraints': [models.CheckConstraint(condition=models.Q(('held__gte', 0), ('spent__gte', 0)), name='budget_not_negative')],
            },
        ),
        migrations.CreateModel(
            name='CapAlert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('budget_id', models.CharField(max_length=40)),
                ('cap', models.BigIntegerField()),
                ('percent', models.IntegerField()),
                ('spent', models.BigIntegerField()),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ('attempts', models.IntegerField(default=0)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('budget_id', 'cap', 'percent'), name='one_alert_per_threshold')],
            },
        ),
        migrations.CreateModel(
            name='CapChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('changed_at', models.DateTimeField(auto_now_add=True, verbose_name='when')),
                ('cap', models.CharField(max_length=40)),
                ('old_value', models.TextField()),
                ('new_value', models.TextField()),
                ('reason', models.TextField(blank=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL, verbose_name='who')),
            ],
            options={
                'verbose_name_plural': 'history of caps',
                'ordering': ['-changed_at', '-id'],
            },
        ),
        migrations.CreateModel(
            name='Caps',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('job_usd', models.DecimalField(decimal_places=6, default=Decimal('5'), help_text='The most that one launch may spend, and its cap unless it names a lower one.', max_digits=15, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='job cap ($)')),
                ('day_usd', models.DecimalField(decimal_places=6, default=Decimal('25'), help_text='The most that everyone together may spend in a UTC day.', max_digits=15, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name='day cap ($)')),
                ('user_month_usd', models.DecimalField(decimal_places=6, default=Decimal('100'), help_text='The most that one person may spend in a calendar month.', max_digits=15, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000)], verbose_name="user's month cap ($)")),
                ('max_children', models.IntegerField(default=20, help_text='Workers under one parent, or agents in one swarm. A longer list becomes pages.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('max_concurrent_calls', models.IntegerField(default=20, help_text='Model calls that each worker process has under way at once.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)])),
                ('max_depth', models.IntegerField(default=2, help_text='How deep agents may nest through the task tool.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(8)])),
                ('max_items', models.IntegerField(default=100000, help_text='Items in one dataset.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000000)])),
                ('allowed_models', runs.models.fields.JSONText(blank=True, default=list, help_text='Aliases or model ids, separated by commas, such as “cheap, smart”. If empty, any priced model.', validators=[runs.models.caps.all_priced])),
                ('paused', models.BooleanField(default=False, help_text='Each job pauses before its next paid call, and goes on by itself when you switch this off.', verbose_name='pause all spending')),
                ('allow_web', models.BooleanField(default=False, help_text="Lets roles use the provider's search and fetch tools. The provider does not bound their tokens, so such a call could pass its hold, and the job its cap.", verbose_name='allow the web')),
            ],
            options={
                'verbose_name': 'caps',
                'verbose_name_plural': 'caps',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_row_of_caps')],
            },
        ),
        migrations.CreateModel(
            name='Channel',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='channel', serialize=False, to='runs.run')),
                ('board', runs.models.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name='RecipeUse',
            fields=[
                ('run', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='recipe_use', serialize=False, to='runs.run')),
                ('digest', models.CharField(db_index=True, max_length=24)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('asked', models.BigIntegerField(db_default=0, default=0)),
                ('text_bytes', models.BigIntegerField(db_default=0, default=0)),
                ('prompt_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('output_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('prefix_tokens', models.BigIntegerField(help_text='How much the provider cached. Null after a batch.', null=True)),
                ('routed', models.BigIntegerField(db_default=0, default=0)),
                ('kept', models.BigIntegerField(db_default=0, default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.CharField(default=runs.models.fields.new_id, max_length=20, primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('blocked', 'Blocked'), ('gathering', 'Gathering'), ('sending', 'Sending'), ('sent', 'Sent'), ('ended', 'Ended')], default='gathering', max_length=10)),
                ('count', models.BigIntegerField(db_default=0, default=0)),
                ('size', models.BigIntegerField(default=0, help_text='In bytes. While blocked: the hold that did not fit.')),
                ('provider_id', models.CharField(blank=True, max_length=200)),
                ('ruled_out', runs.models.fields.JSONText(default=list, help_text="The provider's batches that looked like this one and were not.")),
                ('cancelled', models.BooleanField(default=False)),
                ('rejections', models.BigIntegerField(db_default=0, default=0)),
                ('error', models.TextField(blank=True)),
                ('due_at', models.DateTimeField(null=True)),
                ('taken_by', models.CharField(blank=True, max_length=20)),
                ('taken_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('joined_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('sent_at', models.DateTimeField(null=True)),
                ('root_run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='ChannelMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('author', models.CharField(max_length=150)),
                ('author_kind', models.CharField(help_text='person, agent or system', max_length=10)),
                ('text', models.TextField()),
                ('reply_to', models.IntegerField(null=True)),
                ('thread', models.IntegerField(help_text="The number of its thread's first message.")),
                ('woke', runs.models.fields.JSONText(help_text='The handles that it was delivered to.')),
                ('turn', models.IntegerField(help_text='The turn in which an agent wrote it.', null=True)),
                ('citations', runs.models.fields.JSONText(default=list, help_text="For an agent's message, the verdict on each citation in it.")),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='runs.run')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('id', models.CharField(default=runs.models.fields.new_id, max_length=20, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200)),
                ('count', models.IntegerField(default=0, help_text='Zero until the last item is stored.')),
                ('columns', runs.models.fields.JSONText(default=list)),
                ('id_column', models.TextField(blank=True)),
                ('column_bytes', runs.models.fields.JSONText(default=dict, help_text='[total, largest] by column, so that a quote reads no item.')),
                ('notes', runs.models.fields.JSONText(default=list, help_text='What the import left out or had to assume.')),
                ('listed', models.BooleanField(default=True, help_text="False for a trial's sample or a recipe's examples.")),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='datasets', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-created_at'],
            },
        ),
        migrations.CreateModel(
            name='DatasetOrigin',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(db_index=True, max_length=240)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='origins', to='runs.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('item_id', models.CharField(max_length=300)),
                ('fields', runs.models.fields.JSONText()),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='runs.dataset')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fields', runs.models.fields.JSONText(default=dict)),
                ('use', models.CharField(blank=True, choices=[('', 'None'), ('example', 'Example'), ('test', 'Test')], max_length=8)),
                ('changed_at', models.DateTimeField(auto_now=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='corrections', to='runs.run')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.item')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', runs.models.fields.PathId(max_length=120, primary_key=True, serialize=False)),
                ('kind', models.CharField(max_length=40)),
                ('project', models.CharField(blank=True, max_length=200)),
                ('recipe', models.CharField(blank=True, max_length=200)),
                ('model_ids', runs.models.fields.JSONText(default=list)),
                ('expected', models.BigIntegerField()),
                ('launched_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('exported_at', models.DateTimeField(null=True)),
                ('export_after', models.DateTimeField(default=django.utils.timezone.now)),
                ('trimmed_at', models.DateTimeField(null=True)),
                ('trim_finished', models.BooleanField(default=False)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('run', models.ForeignObject(from_fields=['id'], null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='job', to='runs.run', to_fields=['id'])),
            ],
        ),
        migrations.CreateModel(
            name='JobSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=240)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='runs.job')),
            ],
        ),
        migrations.CreateModel(
            name='Lesson',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('job_id', runs.models.fields.PathId(max_length=120)),
                ('study_id', runs.models.fields.PathId(db_index=True, help_text='The run that wrote the report.', max_length=120)),
                ('project_id', models.CharField(blank=True, max_length=20)),
                ('task', models.TextField()),
                ('role', models.CharField(blank=True, max_length=40)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('text', models.TextField(max_length=600)),
                ('terms', models.TextField(help_text="The task's word stems, by which similar tasks are found.")),
                ('enabled', models.BooleanField(default=True)),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Ordering',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('column', models.TextField()),
                ('values', runs.models.fields.JSONText(help_text='Ascending, with the empty value last.')),
                ('ranks', runs.models.fields.JSONText(help_text='For each value, a list of ranks or a lone one.')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='orderings', to='runs.run')),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.CharField(default=runs.models.fields.new_id, max_length=20, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=100, unique=True)),
                ('path', models.TextField(blank=True, verbose_name='folder')),
                ('git_url', models.TextField(blank=True, verbose_name='git URL')),
                ('issues', runs.models.fields.JSONText(default=dict, editable=False, help_text='The attached export: a digest for each issue.')),
                ('checked_at', models.DateTimeField(editable=False, null=True)),
                ('problem', models.TextField(blank=True, editable=False, help_text='Why the source could not be read last time.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='projects', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('digest', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('data', models.BinaryField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.project')),
            ],
        ),
        migrations.CreateModel(
            name='Restriction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=240, unique=True)),
                ('name', models.CharField(max_length=240)),
                ('people', models.ManyToManyField(blank=True, help_text='Only they and admins see it, or any run, evaluation, pattern or reused result that came of it.', related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Result',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rank', models.IntegerField()),
                ('status', models.CharField(choices=[('done', 'done'), ('dropped', 'dropped'), ('missing', 'missing')], max_length=8)),
                ('fields', runs.models.fields.JSONText(null=True)),
                ('reason', models.TextField(blank=True)),
                ('worker', models.CharField(max_length=10)),
                ('reuse_key', models.CharField(help_text='How later runs find this answer.', max_length=24, null=True)),
                ('plain_cost', models.BigIntegerField(help_text='What this item costs in a plain map.', null=True)),
                ('child', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.run')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.item')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='results', to='runs.run')),
            ],
            options={
                'ordering': ['rank'],
            },
        ),
        migrations.CreateModel(
            name='SavedRecipe',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='What launches and the command line call it.', unique=True)),
                ('body', runs.models.fields.JSONText(verbose_name='recipe')),
                ('owner', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'recipe',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Saving',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('way', models.CharField(choices=[('reuse', 'Reuse'), ('local', 'Local classifier'), ('batch', 'Batch'), ('cache', 'Prompt caching')], max_length=8)),
                ('items', models.IntegerField()),
                ('amount', models.BigIntegerField(help_text='Negative for a cache that was written and hardly read.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('job', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='runs.job')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='savings', to='runs.run')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('manifest', models.CharField(help_text='The blob that lists its files.', max_length=64)),
                ('commit', models.CharField(blank=True, max_length=64)),
                ('size', models.BigIntegerField()),
                ('file_count', models.IntegerField()),
                ('skipped_count', models.IntegerField()),
                ('commit_count', models.IntegerField()),
                ('issue_count', models.IntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='runs.project')),
            ],
            options={
                'ordering': ['-created_at'],
            },
        ),
        migrations.AddField(
            model_name='project',
            name='snapshot',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.snapshot'),
        ),
        migrations.CreateModel(
            name='Spend',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField(db_index=True)),
                ('model', models.CharField(max_length=200)),
                ('cost', models.BigIntegerField(db_default=0, default=0)),
                ('unconfirmed', models.BigIntegerField(db_default=0, default=0)),
                ('calls', models.BigIntegerField(db_default=0, default=0)),
                ('tokens', models.BigIntegerField(db_default=0, default=0)),
                ('cache_saved', models.BigIntegerField(db_default=0, default=0)),
                ('dearest_cost', models.BigIntegerField(db_default=0, default=0)),
                ('dearest_run_id', runs.models.fields.PathId(default='', max_length=120)),
                ('job', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='spend', to='runs.job')),
            ],
        ),
        migrations.CreateModel(
            name='StoredIndex',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('parts', runs.models.fields.JSONText(help_text='Digests of blobs.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='indexes', to='runs.project')),
            ],
        ),
        migrations.CreateModel(
            name='Span',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('attempt', models.IntegerField()),
                ('kind', models.CharField(max_length=20)),
                ('state', models.CharField(choices=[('held', 'Held'), ('done', 'Done'), ('failed', 'Failed'), ('unconfirmed', 'Unconfirmed'), ('refused', 'Refused')], max_length=12)),
                ('error', models.TextField(db_default='', default='')),
                ('final', models.BooleanField(db_default=False, default=False)),
                ('epoch', models.BigIntegerField(db_default=0, default=0)),
                ('fingerprint', models.CharField(db_default='', default='', max_length=24)),
                ('model', models.CharField(db_default='', default='', max_length=200)),
                ('request', runs.models.fields.JSONText(help_text='For a call: the messages added since the call whose key is `after`.', null=True)),
                ('reply', runs.models.fields.JSONText(null=True)),
                ('hold', models.BigIntegerField(db_default=0, default=0)),
                ('cost', models.BigIntegerField(db_default=0, default=0)),
                ('input_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('output_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('cache_read_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('cache_write_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('cache_write_1h_tokens', models.BigIntegerField(db_default=0, default=0)),
                ('web_searches', models.BigIntegerField(db_default=0, default=0)),
                ('started_at', models.DateTimeField()),
                ('finished_at', models.DateTimeField(null=True)),
                ('batch', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, to='runs.batch')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='spans', to='runs.run')),
                ('prompt', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, to='runs.storedprompt')),
            ],
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('calls_each__gt', 0)), fields=['calls_each'], name='run_elastic'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(fields=['parent_run', 'position'], name='run_children'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('parent_run', None)), fields=['parent_run', '-created_at'], name='run_roots'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('parent_run', None), ('status', 'done')), fields=['parent_run', 'id', 'cost', 'status'], name='run_done_jobs'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('ready_at__isnull', False)), fields=['ready_at'], name='run_ready'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('lease_expires__isnull', False)), fields=['lease_expires'], name='run_leased'),
        ),
        migrations.AddIndex(
            model_name='run',
            index=models.Index(condition=models.Q(('gated', True)), fields=['parent_run', 'gated', 'position'], name='run_gated'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('parent_run', 'key'), name='one_child_per_key'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(condition=models.Q(('parent_run', None)), fields=('owner', 'key'), name='one_launch_per_key'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.CheckConstraint(condition=models.Q(('cost__gte', 0), ('held__gte', 0)), name='run_money_not_negative'),
        ),
        migrations.AddIndex(
            model_name='batch',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='batch_open'),
        ),
        migrations.AddConstraint(
            model_name='channelmessage',
            constraint=models.UniqueConstraint(fields=('run', 'number'), name='one_message_per_number'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('dataset', 'position'), name='one_item_per_position'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('dataset', 'item_id'), name='one_item_per_id'),
        ),
        migrations.AddConstraint(
            model_name='correction',
            constraint=models.UniqueConstraint(fields=('run', 'item'), name='one_correction_per_item'),
        ),
        migrations.AddIndex(
            model_name='jobsource',
            index=models.Index(fields=['source', 'job'], name='jobs_of_source'),
        ),
        migrations.AddConstraint(
            model_name='jobsource',
            constraint=models.UniqueConstraint(fields=('job', 'source'), name='one_row_per_job_source'),
        ),
        migrations.AddIndex(
            model_name='lesson',
            index=models.Index(fields=['project_id', '-id'], name='lesson_by_project'),
        ),
        migrations.AddConstraint(
            model_name='ordering',
            constraint=models.UniqueConstraint(fields=('run', 'column'), name='one_ordering_per_column'),
        ),
        migrations.AddIndex(
            model_name='result',
            index=models.Index(fields=['run', 'item', 'rank'], name='result_of_item'),
        ),
        migrations.AddIndex(
            model_name='result',
            index=models.Index(condition=models.Q(('reuse_key__isnull', False)), fields=['reuse_key'], name='result_reuse'),
        ),
        migrations.AddConstraint(
            model_name='result',
            constraint=models.UniqueConstraint(fields=('run', 'rank'), name='one_result_per_rank'),
        ),
        migrations.AddConstraint(
            model_name='saving',
            constraint=models.UniqueConstraint(fields=('run', 'way'), name='one_saving_per_way'),
        ),
        migrations.AddConstraint(
            model_name='spend',
            constraint=models.UniqueConstraint(fields=('job', 'day', 'model'), name='one_spend_per_job_day_model'),
        ),
        migrations.AddIndex(
            model_name='span',
            index=models.Index(condition=models.Q(('finished_at', None)), fields=['run'], name='span_held'),
        ),
        migrations.AddIndex(
            model_name='span',
            index=models.Index(condition=models.Q(('batch__isnull', False)), fields=['batch'], name='span_batched'),
        ),
        migrations.AddConstraint(
            model_name='span',
            constraint=models.UniqueConstraint(fields=('run', 'key', 'attempt'), name='one_span_per_attempt'),
        ),
    ]
